import { matchAt, type SecretMatch } from "./category.ts";
import { entropy, isSequence, readsAsWords } from "./randomness.ts";

export const DEFAULT_ENTROPY_THRESHOLD = 4.5;

const TOKEN = /(?<![\w+/-])[\w+/-]{24}[\w+/-]*={0,2}/g;
const CHECKSUM = /^[+-]?sha(?:1|256|384|512)-/;
/** Go module sums, and images or fonts written as data URLs. */
const PUBLIC_DATA = /(?:h1:|;base64,)$/;

/** Commit ids and UUIDs, which make a link or a path look random as a whole. */
const HEXADECIMAL_ID = /[0-9a-f]{32,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

function isOrdinary(token: string): boolean {
  const start = token.slice(0, 400);
  return !/[a-z]/i.test(start) || readsAsWords(start.replace(HEXADECIMAL_ID, "/")) || isSequence(token);
}

/** Long random tokens of no known format. Hexadecimal hashes hold 4 bits a character and stay below the bar. */
export function* highEntropyTokens(text: string, threshold: number): Iterable<SecretMatch> {
  for (const match of text.matchAll(TOKEN)) {
    if (entropy(match[0]) < threshold || CHECKSUM.test(match[0])) continue;
    // A diff's sign is no part of the token.
    const value = match[0].replace(/^[+-]/, "");
    if (isOrdinary(value)) continue;
    if (PUBLIC_DATA.test(text.slice(Math.max(0, match.index - 8), match.index))) continue;
    yield matchAt("highEntropy", value, match.index + match[0].length - value.length);
  }
}
