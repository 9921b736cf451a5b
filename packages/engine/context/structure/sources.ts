import { setImmediate } from "node:timers/promises";
import { memoized } from "../../text/memoized.ts";
import type { Snapshot } from "../index/snapshot.ts";
import { outlineSource, parseSource, type Source, skimSource } from "./source.ts";

/** A snapshot's files, each read and parsed at most once. Reads that are asked for together share one request. */
export interface Sources {
  snapshot: Snapshot;
  text(path: string): Promise<string | undefined>;
  parsed(path: string): Promise<Source | undefined>;
  /** Parsed without the insides of its functions: enough for imports, exports and definitions. */
  outlined(path: string): Promise<Source | undefined>;
  /** Not parsed at all. */
  skimmed(path: string): Promise<Source | undefined>;
}

function openSources(snapshot: Snapshot): Sources {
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
  return {
    snapshot,
    text,
    parsed: readAs(parseSource),
    outlined: readAs(outlineSource),
    skimmed: readAs(skimSource),
  };
}

export const sourcesOf = memoized(openSources, new WeakMap<Snapshot, Sources>());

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
