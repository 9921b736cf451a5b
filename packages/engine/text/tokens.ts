import { readFileSync } from "node:fs";
import { O200K_TOKEN_SPLIT_REGEX } from "gpt-tokenizer/encodingParams/constants";
import { assetPath } from "../asset-path.ts";
import { NO_RANK, Vocabulary } from "./vocabulary.ts";

/** Byte-pair encoding is quadratic in the length of one word, so longer text is counted in slices. */
const SLICE = 4000;
const MAX_REMEMBERED_WORDS = 50_000;

const counted = new Map<string, number>();
let vocabulary: Vocabulary | undefined;

/** Joins the neighbours that make the token of the lowest rank, until none make a token. */
function tokensInWord(word: Uint8Array, known: Vocabulary): number {
  if (known.rankOf(word, 0, word.length) !== NO_RANK) return 1;
  const starts = [...word.keys(), word.length];
  const rankAt = (at: number) => {
    const [start, end] = [starts[at], starts[at + 2]];
    return start === undefined || end === undefined ? NO_RANK : known.rankOf(word, start, end);
  };
  const ranks = starts.map((_, at) => rankAt(at));
  for (let lowest = Math.min(...ranks); lowest !== NO_RANK; lowest = Math.min(...ranks)) {
    const at = ranks.indexOf(lowest);
    starts.splice(at + 1, 1);
    ranks.splice(at, 2, rankAt(at));
    if (at > 0) ranks[at - 1] = rankAt(at - 1);
  }
  return starts.length - 1;
}

/** As `o200k_base` counts them. A special token is ordinary text. */
export function countTokens(text: string): number {
  if (counted.size > MAX_REMEMBERED_WORDS) counted.clear();
  let total = 0;
  for (let at = 0; at < text.length; at += SLICE) {
    for (const word of text.slice(at, at + SLICE).match(O200K_TOKEN_SPLIT_REGEX) ?? []) {
      let tokens = counted.get(word);
      if (tokens === undefined) {
        const bytes = Buffer.from(word);
        vocabulary ??= new Vocabulary(readFileSync(assetPath("vocabulary.bin")));
        tokens = tokensInWord(bytes, vocabulary);
        // The key is a copy, since a slice would keep the whole text in memory.
        counted.set(bytes.toString(), tokens);
      }
      total += tokens;
    }
  }
  return total;
}

/** Good enough to sort code into calls, and costs nothing. */
export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 3.5);
}
