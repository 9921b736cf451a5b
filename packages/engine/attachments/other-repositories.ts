import { openSnapshot } from "../context/index/open.ts";
import type { Snapshot } from "../context/index/snapshot.ts";
import { interleave } from "../context/interleave.ts";
import { mostTellingFirst } from "../context/search.ts";
import { sourcesOf } from "../context/structure/sources.ts";
import { messageOf } from "../errors.ts";
import type { Attachment, RelatedRepository } from "../ports/surroundings.ts";
import type { Redactor } from "../redaction/redactor.ts";
import { clip, mergeRanges, splitLines } from "../text/lines.ts";
import { memoized } from "../text/memoized.ts";
import type { DroppedName } from "./dropped-names.ts";

interface Index {
  snapshot: Snapshot;
  /** Its own team's masking, and then that of the change's. */
  mask: Redactor["mask"];
}

export interface OtherRepository {
  name: string;
  /** Opens its index at first need. A failure becomes a note, and gives nothing. */
  read<T>(work: (index: Index) => Promise<T>): Promise<T | undefined>;
}

export function openOther(
  { name, open }: RelatedRepository,
  ours: Redactor,
  onGap: (note: string) => void,
): OtherRepository {
  let index: Promise<Index> | undefined;
  async function openIndex(): Promise<Index> {
    const { mask, ...source } = await open();
    const snapshot = await openSnapshot(source);
    if (!snapshot.complete) onGap(`Only a part of ${name} is indexed.`);
    const maskIn = memoized((path?: string) => memoized((text: string) => ours.mask(mask(text, path), path)));
    return { snapshot, mask: (text, path) => maskIn(path)(text) };
  }
  return {
    name,
    read(work) {
      index ??= openIndex();
      return index.then(work).catch((error: unknown) => {
        onGap(`${name} was not read: ${messageOf(error)}`);
        return undefined;
      });
    },
  };
}

const FILES = { read: 20, shown: 3 };
const USES_IN_A_FILE = 3;
const LINES_AROUND = 2;
const MAX_LINE_LENGTH = 240;

async function usagesIn(
  repository: string,
  { snapshot, mask }: Index,
  { name, path, words, use }: DroppedName,
) {
  const sources = sourcesOf(snapshot);
  const [first = new Set<string>(), ...others] = words.map((word) => new Set(snapshot.filesWith(word)));
  const holders = [...first].filter((holder) => others.every((paths) => paths.has(holder)));
  const found = mostTellingFirst(sources, holders)
    .slice(0, FILES.read)
    .map(async (holder): Promise<Attachment[]> => {
      const isUse = (line: string) => use.test(line.slice(0, 1000));
      const text = (await sources.text(holder)) ?? "";
      const lines = splitLines(text).some(isUse) ? splitLines(mask(text, holder)) : [];
      const around = lines
        .flatMap((line, at) =>
          isUse(line) ? { startLine: Math.max(0, at - LINES_AROUND), endLine: at + LINES_AROUND } : [],
        )
        .slice(0, USES_IN_A_FILE);
      const rows = mergeRanges(around).flatMap(({ startLine, endLine }) =>
        lines
          .slice(startLine, endLine + 1)
          .map((line, at) => `${startLine + at + 1} ${clip(line, MAX_LINE_LENGTH)}`),
      );
      const shown = `mentions ${name}\n${rows.join("\n")}`;
      return rows.length > 0 ? [{ kind: "usage", name: `${repository}:${holder}`, path, text: shown }] : [];
    });
  return (await Promise.all(found)).flat().slice(0, FILES.shown);
}

/** Every name and every repository gets its first use in before any gets its second. */
export async function findUsages(
  names: readonly DroppedName[],
  repositories: readonly OtherRepository[],
): Promise<Attachment[]> {
  const found = names.flatMap((dropped) =>
    repositories.map(async ({ name, read }) => (await read((index) => usagesIn(name, index, dropped))) ?? []),
  );
  return interleave(await Promise.all(found));
}
