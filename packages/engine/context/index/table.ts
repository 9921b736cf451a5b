import type { IdentifierIndex } from "./identifier-index.ts";
import type { PackLayout } from "./pack.ts";
import { joinSections, readSections } from "./sections.ts";

/**
 * Why a path has no text in a segment. `skipped`: binary, generated or too large. `missing`: the source lacks
 * its blob. `omitted`: past the size limit. `removed`: it hides the entry of a lower segment.
 * `deferred`: a rate limit left it for a later job.
 */
const ABSENCES = ["skipped", "denied", "missing", "omitted", "removed", "deferred"] as const;
export type Absence = (typeof ABSENCES)[number];

/** A segment's description of its files. Those with text come first, numbered as the identifiers know them. */
export interface Table extends PackLayout {
  paths: string[];
  /** Blob ids, all of one width; zeros where there is none. */
  ids: Buffer;
  /** For each file with text. */
  sizes: Uint32Array;
  blocks: Uint32Array;
  offsets: Uint32Array;
  /** For each of the remaining files. */
  absences: Absence[];
  identifiers: IdentifierIndex;
}

export function encodeTable(table: Table): Buffer {
  const { buckets, checks, starts, postings } = table.identifiers;
  return joinSections([
    Buffer.from(table.paths.map((path) => `${path}\0`).join("")),
    table.ids,
    table.sizes,
    table.blocks,
    table.offsets,
    Uint8Array.from(table.absences, (absence) => ABSENCES.indexOf(absence)),
    table.blockEnds,
    table.blockChecksums,
    buckets,
    checks,
    starts,
    postings,
  ]);
}

export function decodeTable(encoded: Uint8Array): Table {
  const { bytes, words } = readSections(encoded);
  return {
    paths: bytes().toString().split("\0").slice(0, -1),
    ids: bytes(),
    sizes: words(),
    blocks: words(),
    offsets: words(),
    absences: Array.from(bytes(), (code) => ABSENCES[code] ?? "missing"),
    blockEnds: words(),
    blockChecksums: words(),
    identifiers: { buckets: words(), checks: words(), starts: words(), postings: bytes() },
  };
}

export function blobIdAt({ ids, paths }: Table, file: number): string {
  const width = ids.length / paths.length;
  return ids.toString("hex", file * width, (file + 1) * width);
}

/** `undefined` for a file with text. */
export function absenceAt({ absences, sizes }: Table, file: number): Absence | undefined {
  return file < sizes.length ? undefined : absences[file - sizes.length];
}
