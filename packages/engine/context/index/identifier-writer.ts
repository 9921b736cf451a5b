import type { IdentifierIndex } from "./identifier-index.ts";
import { scanIdentifiers } from "./identifier-scan.ts";

// One slot of the open-addressed table is four words, so a look-up touches one cache line.
const SLOT = 4;
const CHECK = 1;
const TERM = 2;
/** One more than the number of the last file that held the term; zero in an empty slot. */
const LAST_FILE = 3;

const TERMS_PER_BUCKET = 4;
/** Many files' terms share one allocation. */
const SPARE_TERMS = 256 * 1024;

export class IdentifierWriter {
  private slots = new Int32Array(SLOT << 10);
  private terms = 0;
  /** For each file, the terms that it holds. */
  private readonly files: Int32Array[] = [];
  private spare = new Int32Array(0);

  /** Files are numbered in the order that they are added. */
  add(bytes: Uint8Array): void {
    const hashes = scanIdentifiers(bytes);
    if (this.spare.length <= hashes.length / 2)
      this.spare = new Int32Array(Math.max(hashes.length, SPARE_TERMS));
    const held = this.spare;
    const file = this.files.length + 1;
    let { slots } = this;
    let count = 0;
    for (let next = 0; next < hashes.length; next += 2) {
      const place = hashes[next] ?? 0;
      const check = hashes[next + 1] ?? 0;
      let at = findSlot(slots, place, check);
      if (slots[at + LAST_FILE] === 0) {
        at = this.claimSlot(place, check);
        slots = this.slots;
      }
      held[count] = slots[at + TERM] ?? 0;
      // The sign bit counts a term that is new to this file, without a branch.
      count += ((slots[at + LAST_FILE] ?? 0) - file) >>> 31;
      slots[at + LAST_FILE] = file;
    }
    this.files.push(held.subarray(0, count));
    this.spare = held.subarray(count);
  }

  private claimSlot(place: number, check: number): number {
    if (this.terms * SLOT > this.slots.length / 2) this.grow();
    const at = findSlot(this.slots, place, check);
    this.slots[at] = place;
    this.slots[at + CHECK] = check;
    this.slots[at + TERM] = this.terms++;
    return at;
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Int32Array(old.length * 2);
    for (let from = 0; from < old.length; from += SLOT) {
      if (old[from + LAST_FILE] === 0) continue;
      const to = findSlot(this.slots, old[from] ?? 0, old[from + CHECK] ?? 0);
      for (let word = 0; word < SLOT; word++) this.slots[to + word] = old[from + word] ?? 0;
    }
  }

  finish(): IdentifierIndex {
    const { slots, terms } = this;
    const mask = 2 ** Math.ceil(Math.log2(terms / TERMS_PER_BUCKET + 1)) - 1;
    const buckets = new Uint32Array(mask + 2);
    for (let at = 0; at < slots.length; at += SLOT) {
      if (slots[at + LAST_FILE] !== 0) advance(buckets, ((slots[at] ?? 0) & mask) + 1, 1);
    }
    accumulate(buckets);

    const free = buckets.slice();
    const checks = new Uint32Array(terms);
    const ranks = new Uint32Array(terms);
    for (let at = 0; at < slots.length; at += SLOT) {
      if (slots[at + LAST_FILE] === 0) continue;
      const rank = advance(free, (slots[at] ?? 0) & mask, 1);
      checks[rank] = slots[at + CHECK] ?? 0;
      ranks[slots[at + TERM] ?? 0] = rank;
    }
    return { buckets, checks, ...encodePostings(this.files, ranks) };
  }
}

function findSlot(slots: Int32Array, place: number, check: number): number {
  const mask = slots.length - 1;
  let at = (place << 2) & mask;
  while (slots[at + LAST_FILE] !== 0 && (slots[at] !== place || slots[at + CHECK] !== check)) {
    at = (at + SLOT) & mask;
  }
  return at;
}

function encodePostings(files: readonly Int32Array[], ranks: Uint32Array) {
  const eachGap = (visit: (rank: number, gap: number) => void) => {
    const lastFile = new Uint32Array(ranks.length);
    files.forEach((terms, file) => {
      for (let at = 0; at < terms.length; at++) {
        const term = terms[at] ?? 0;
        visit(ranks[term] ?? 0, file + 1 - (lastFile[term] ?? 0));
        lastFile[term] = file + 1;
      }
    });
  };
  const starts = new Uint32Array(ranks.length + 1);
  eachGap((rank, gap) => advance(starts, rank + 1, ((38 - Math.clz32(gap)) / 7) | 0));
  accumulate(starts);

  const postings = new Uint8Array(starts.at(-1) ?? 0);
  const free = starts.slice();
  eachGap((rank, gap) => {
    for (let rest = gap; rest > 0; rest >>= 7)
      postings[advance(free, rank, 1)] = rest > 0x7f ? rest | 0x80 : rest;
  });
  return { starts, postings };
}

/** Adds to a counter and returns what it held before. */
function advance(counters: Uint32Array, at: number, by: number): number {
  const before = counters[at] ?? 0;
  counters[at] = before + by;
  return before;
}

function accumulate(counts: Uint32Array): void {
  for (let at = 1; at < counts.length; at++) advance(counts, at, counts[at - 1] ?? 0);
}
