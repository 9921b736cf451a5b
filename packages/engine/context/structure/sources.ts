import { setImmediate } from "node:timers/promises";
import type { ChangedFile } from "../../change/change.ts";
import { memoized } from "../../text/memoized.ts";
import type { Snapshot } from "../index/snapshot.ts";
import { Parses } from "./parses.ts";
import { parseSource, type Source, skimSource } from "./source.ts";

/** A snapshot's files, each read and parsed at most once. Reads that are asked for together share one request. */
export interface Sources {
  snapshot: Snapshot;
  text(path: string): Promise<string | undefined>;
  parsed(path: string): Promise<Source | undefined>;
  /** Parsed without the insides of its functions: enough for imports, exports and definitions. */
  outlined(path: string): Promise<Source | undefined>;
  /** Not parsed at all. */
  skimmed(path: string): Promise<Source | undefined>;
  /** A changed file's new side, with the insides of the functions that the change edits. */
  newSide(file: ChangedFile): Promise<Source>;
  /** The outline of its old side. */
  oldSide(file: ChangedFile): Promise<Source>;
  parses: Parses;
}

const editedLines = ({ hunks }: ChangedFile) =>
  hunks.flatMap(({ lines }) => lines.filter(({ kind }) => kind !== "context").map(({ newLine }) => newLine));

export function openSources(snapshot: Snapshot, parses = new Parses()): Sources {
  let waiting: { paths: string[]; texts: Promise<Map<string, string>> } | undefined;
  let previous: Promise<unknown> = Promise.resolve();

  function nextBatch() {
    const paths: string[] = [];
    const texts = previous.then(async () => {
      await setImmediate();
      waiting = undefined;
      return snapshot.read(paths);
    });
    previous = Promise.allSettled([texts]);
    return { paths, texts };
  }

  const text = memoized(async (path: string) => {
    if (!snapshot.has(path)) return undefined;
    waiting ??= nextBatch();
    waiting.paths.push(path);
    return (await waiting.texts).get(path);
  });
  const readAs = (read: (path: string, content: string) => Source | Promise<Source>) =>
    memoized(async (path: string) => {
      const content = await text(path);
      return content === undefined ? undefined : read(path, content);
    });
  const outline = (path: string, content: string, around: number[] = []) =>
    parseSource(path, content, { around, parses });
  return {
    snapshot,
    parses,
    text,
    parsed: readAs((path, content) => parseSource(path, content, { parses })),
    outlined: readAs(outline),
    skimmed: readAs(skimSource),
    newSide: memoized((file: ChangedFile) =>
      outline(file.path, `${file.newLines.join("\n")}\n`, editedLines(file)),
    ),
    oldSide: (file) => outline(file.oldPath, file.oldLines.join("\n")),
  };
}

export const sourcesOf = memoized(
  (snapshot: Snapshot) => openSources(snapshot),
  new WeakMap<Snapshot, Sources>(),
);

/** The distinct paths that fit a number of bytes, taken in order. One that is too large does not end the list. */
export function withinBytes({ snapshot }: Sources, paths: readonly string[], maxBytes: number): Set<string> {
  const taken = new Set<string>();
  let left = maxBytes;
  for (const path of paths) {
    const size = snapshot.sizeOf(path);
    if (taken.has(path) || size > left) continue;
    taken.add(path);
    left -= size;
  }
  return taken;
}
