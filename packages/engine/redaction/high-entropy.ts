import { matchAt, type SecretMatch } from "./category.ts";
import { characterClass } from "./literals.ts";
import { hasEntropy, isSequence, readsAsWords } from "./randomness.ts";

export const DEFAULT_ENTROPY_THRESHOLD = 4.5;

/** An AWS key id is the shortest of the vendors' tokens. */
const MIN_LENGTH = 20;
const MIN_RANDOM_LENGTH = 24;
const CHECKSUM = /^[+-]?sha(?:1|256|384|512)-/;
/** Go module sums, and images or fonts written as data URLs. */
const PUBLIC_DATA = /(?:h1:|;base64,)$/;
const PUBLIC_ARMOR_ABOVE =
  /BEGIN (?:CERTIFICATE|PUBLIC KEY|PGP PUBLIC KEY BLOCK|PGP SIGNATURE)-----\r?\n(?:(?:\w+: .*\r?\n)*\r?\n)?$/;

/** Commit ids and UUIDs, which make a link or a path look random as a whole. */
const HEXADECIMAL_ID = /[0-9a-f]{32,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

function isOrdinary(token: string): boolean {
  const start = token.slice(0, 400);
  return !/[a-z]/i.test(start) || readsAsWords(start.replace(HEXADECIMAL_ID, "/")) || isSequence(token);
}

const inToken = characterClass(/[\w+/-]/);

export interface Token {
  token: string;
  start: number;
}

/** Every long run of Base64's and identifiers' characters. It looks ahead by a whole run, so most text is never read. */
export function longTokens(text: string): Token[] {
  const tokens: Token[] = [];
  for (let start = 0; start + MIN_LENGTH <= text.length; ) {
    let end = start + MIN_LENGTH;
    let at = end - 1;
    while (at >= start && inToken(text.charCodeAt(at))) at--;
    if (at >= start) start = at + 1;
    else {
      while (end < text.length && inToken(text.charCodeAt(end))) end++;
      for (let padding = 0; padding < 2 && text[end] === "="; padding++) end++;
      tokens.push({ token: text.slice(start, end), start });
      start = end;
    }
  }
  return tokens;
}

/** Long random tokens of no known format. Hexadecimal hashes hold 4 bits a character and stay below the bar. */
export function* highEntropyTokens(text: string, tokens: Token[], threshold: number): Iterable<SecretMatch> {
  let publicEnd = -Infinity;
  for (const { token, start } of tokens) {
    // A certificate, public key or signature is no secret, from its first line for as long as its lines follow each other.
    const opensPublic =
      text[start - 1] === "\n" &&
      /^(?:MII|mQ|iQ)/.test(token) &&
      PUBLIC_ARMOR_ABOVE.test(text.slice(Math.max(0, start - 160), start));
    if (opensPublic || (start - publicEnd <= 2 && text[start - 1] === "\n")) {
      publicEnd = start + token.length;
      continue;
    }
    if (token.length < MIN_RANDOM_LENGTH || !hasEntropy(token, threshold) || CHECKSUM.test(token)) continue;
    // A diff's sign is no part of the token.
    const value = token.replace(/^[+-]/, "");
    if (isOrdinary(value)) continue;
    if (PUBLIC_DATA.test(text.slice(Math.max(0, start - 8), start))) continue;
    yield matchAt("highEntropy", value, start + token.length - value.length);
  }
}
