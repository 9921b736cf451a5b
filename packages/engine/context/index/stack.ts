import type { Segment } from "./segment.ts";
import { type Absence, absenceAt, blobIdAt } from "./table.ts";

export interface Entry {
  segment: Segment;
  file: number;
  absence: Absence | undefined;
}

/** One commit as a base segment and the overlays on it, lowest first. */
export interface Stack {
  commit: string;
  segments: Segment[];
}

/** Each path's entry in the highest segment that has one. */
export function entriesOf(segments: readonly Segment[]): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  for (const segment of segments) {
    segment.table.paths.forEach((path, file) => {
      entries.set(path, { segment, file, absence: absenceAt(segment.table, file) });
    });
  }
  return entries;
}

export function blobIdOf({ segment, file }: Entry): string {
  return blobIdAt(segment.table, file);
}

/** The paths whose highest entry has this absence. Cheap, since few files have any. */
export function absentPaths(segments: readonly Segment[], absence: Absence): string[] {
  let paths: string[] = [];
  for (const { table } of segments) {
    const replaced = new Set(paths.length > 0 ? table.paths : []);
    const own = table.paths.slice(table.sizes.length).filter((_, at) => table.absences[at] === absence);
    paths = paths.filter((path) => !replaced.has(path)).concat(own);
  }
  return paths;
}

/** Contents by path, or `undefined` when a pack turns out to be damaged. */
export async function readEntries(entries: readonly Entry[]): Promise<Map<string, Uint8Array> | undefined> {
  const segments = [...new Set(entries.map(({ segment }) => segment))];
  const parts = await Promise.all(
    segments.map((segment) =>
      segment.read(entries.filter((entry) => entry.segment === segment).map(({ file }) => file)),
    ),
  );
  return parts.every((part) => part !== undefined) ? new Map(parts.flatMap((part) => [...part])) : undefined;
}
