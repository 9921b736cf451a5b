import { countTokens as count } from "gpt-tokenizer/encoding/o200k_base";

const specialTokensAreText = { disallowedSpecial: new Set<string>() };

/** Byte-pair encoding is quadratic in the length of one word, so longer text is counted in slices. */
const SLICE = 4000;

export function countTokens(text: string): number {
  let total = 0;
  for (let at = 0; at < text.length; at += SLICE) {
    total += count(text.slice(at, at + SLICE), specialTokensAreText);
  }
  return total;
}

/** Good enough to sort code into calls, and costs nothing. */
export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 3.5);
}
