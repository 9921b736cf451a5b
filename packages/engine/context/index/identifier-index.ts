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

/** The numbers of the files that hold `identifier`, ascending. */
export function lookUp(index: IdentifierIndex, identifier: string): number[] {
  const terms: number[] = [];
  const hashes = scanIdentifiers(Buffer.from(identifier));
  for (let at = 0; at < hashes.length; at += 2)
    terms.push(findTerm(index, hashes[at] ?? 0, hashes[at + 1] ?? 0));
  const [first = [], ...others] = terms.map((term) => (term < 0 ? [] : postingsOf(index, term)));
  // A name that the scanner splits is in the files that hold every piece.
  return others.reduce((files, other) => {
    const held = new Set(other);
    return files.filter((file) => held.has(file));
  }, first);
}

function findTerm({ buckets, checks }: IdentifierIndex, place: number, check: number): number {
  const bucket = place & (buckets.length - 2);
  const end = buckets[bucket + 1] ?? 0;
  for (let term = buckets[bucket] ?? 0; term < end; term++) if (checks[term] === check >>> 0) return term;
  return -1;
}

function postingsOf({ starts, postings }: IdentifierIndex, term: number): number[] {
  const files: number[] = [];
  const end = starts[term + 1] ?? 0;
  for (let at = starts[term] ?? 0, file = -1, shift = 0; at < end; at++) {
    const byte = postings[at] ?? 0;
    file += (byte & 0x7f) << shift;
    shift = byte < 0x80 ? 0 : shift + 7;
    if (byte < 0x80) files.push(file);
  }
  return files;
}
