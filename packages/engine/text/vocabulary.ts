// A tokenizer's vocabulary as a hash table that is used just as it is read from disk. Building the library's own
// map of 200,000 tokens takes as much CPU as all the rest of a small review.

const SLOT_BITS = 19;
const SLOTS = 1 << SLOT_BITS;
export const NO_RANK = 0xffffffff;

/** The file holds each slot's rank, the offsets between which each token lies, and the tokens' bytes. */
export class Vocabulary {
  readonly #words: Uint32Array;
  readonly #bytes: Uint8Array;

  constructor(file: Uint8Array) {
    this.#words = new Uint32Array(file.buffer, file.byteOffset, file.length >> 2);
    this.#bytes = file;
  }

  /** `tokens` are in the order of their ranks. */
  static fileOf(tokens: readonly Uint8Array[]): Uint8Array {
    const words = new Uint32Array(SLOTS + tokens.length + 1).fill(NO_RANK, 0, SLOTS);
    let end = words.byteLength;
    words[SLOTS] = end;
    for (const [rank, token] of tokens.entries()) {
      let slot = slotOf(token, 0, token.length);
      while (words[slot] !== NO_RANK) slot = (slot + 1) % SLOTS;
      words[slot] = rank;
      end += token.length;
      words[SLOTS + rank + 1] = end;
    }
    return Buffer.concat([new Uint8Array(words.buffer), ...tokens]);
  }

  rankOf(text: Uint8Array, start: number, end: number): number {
    for (let slot = slotOf(text, start, end); ; slot = (slot + 1) % SLOTS) {
      const rank = this.#words[slot] ?? NO_RANK;
      if (rank === NO_RANK) return rank;
      const shift = (this.#words[SLOTS + rank] ?? 0) - start;
      if (this.#words[SLOTS + rank + 1] !== end + shift) continue;
      let at = start;
      while (at < end && text[at] === this.#bytes[at + shift]) at++;
      if (at === end) return rank;
    }
  }
}

/** FNV-1a. */
function slotOf(text: Uint8Array, start: number, end: number): number {
  let hash = 0x811c9dc5;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ (text[at] ?? 0), 0x01000193);
  return hash >>> (32 - SLOT_BITS);
}
