import { scanIdentifiers } from "./identifier-scan.ts";

/** Which files hold which identifier: a hash table whose buckets are runs of terms. */
export interface IdentifierIndex {
  /** Each bucket's first term, then the number of terms. The number of buckets is a power of two. */
  buckets: Uint32Array;
  checks: Uint32Array;
  /** Where each term's postings start, then their total length. */
  starts: Uint32Array;
  /** Gaps between file numbers, counted from -1, seven bits to a byte. */
  postings: Uint8Array;
}

/** Visits the number of each file that holds `identifier`. */
export function eachHolder(index: IdentifierIndex, identifier: string, visit: (file: number) => void): void {
  const hashes = scanIdentifiers(Buffer.from(identifier));
  const terms = Array.from({ length: hashes.length / 2 }, (_, at) =>
    findTerm(index, hashes[2 * at] ?? 0, hashes[2 * at + 1] ?? 0),
  );
  // A name that the scanner splits is in the files that hold every piece.
  const pieces = new Map<number, number>();
  const countPiece = (file: number) => {
    pieces.set(file, (pieces.get(file) ?? 0) + 1);
    if (pieces.get(file) === terms.length) visit(file);
  };
  if (!terms.includes(-1))
    for (const term of terms) visitPostings(index, term, terms.length > 1 ? countPiece : visit);
}

function findTerm({ buckets, checks }: IdentifierIndex, place: number, check: number): number {
  const bucket = place & (buckets.length - 2);
  const end = buckets[bucket + 1] ?? 0;
  for (let term = buckets[bucket] ?? 0; term < end; term++) if (checks[term] === check >>> 0) return term;
  return -1;
}

function visitPostings(
  { starts, postings }: IdentifierIndex,
  term: number,
  visit: (file: number) => void,
): void {
  const end = starts[term + 1] ?? 0;
  for (let at = starts[term] ?? 0, file = -1, shift = 0; at < end; at++) {
    const byte = postings[at] ?? 0;
    file += (byte & 0x7f) << shift;
    shift = byte < 0x80 ? 0 : shift + 7;
    if (byte < 0x80) visit(file);
  }
}
