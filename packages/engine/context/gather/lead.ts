import type { Candidate } from "../candidate.ts";
import { neighbourhoodOf, proximity } from "../imports/proximity.ts";
import { filesWith } from "../links/definers.ts";
import type { Sources } from "../structure/sources.ts";
import type { Edit } from "./edit.ts";
import type { Keywords, Passage } from "./keywords.ts";

/** A file to look into, and what its passage with the most keywords would be worth. */
export interface Lead {
  path: string;
  signal: Candidate["signal"];
  keywords: Keywords;
  /** How long a passage may be. */
  lines: number;
  strength(passage: Passage): number;
  reason: string;
  /** Send all of a short file in which no keyword is found. */
  orWhole?: boolean;
}

export interface Trail {
  sources: Sources;
  edit: Edit;
  /** The rare words of the changed lines. */
  keywords: Keywords;
  changed: Set<string>;
}

/** Only the files with the most weight are worth classifying and measuring. */
const SHORTLIST = 60;
const LONG_FILE_BYTES = 60_000;

/** The files that hold the most keywords by weight, discounted for distance and, as in BM25, for length. */
export function bestHolders(
  { sources, edit, changed }: Trail,
  keywords: Keywords,
  wanted: (path: string) => boolean,
): string[] {
  const isNear = neighbourhoodOf(sources.snapshot, edit.file.path);
  const weights = new Map<string, number>();
  for (const [word, weight] of keywords) {
    for (const path of filesWith(sources, word).filter(isNear))
      weights.set(path, (weights.get(path) ?? 0) + weight);
  }
  return [...weights]
    .sort((a, b) => b[1] - a[1])
    .slice(0, SHORTLIST)
    .filter(([path]) => !changed.has(path) && wanted(path))
    .map(([path, weight]) => ({
      path,
      score:
        (weight * (0.5 + proximity(path, edit.file.path))) /
        (1 + sources.snapshot.sizeOf(path) / LONG_FILE_BYTES),
    }))
    .sort((a, b) => b.score - a.score)
    .map(({ path }) => path);
}
