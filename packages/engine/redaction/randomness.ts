const counts = new Uint32Array(128);

/** Whether the token's Shannon entropy is at least this many bits a character. */
export function hasEntropy(token: string, least: number): boolean {
  counts.fill(0);
  let distinct = 0;
  for (let at = 0; at < token.length; at++) {
    const code = token.charCodeAt(at) & 127;
    if (!counts[code]) distinct++;
    counts[code] = (counts[code] ?? 0) + 1;
  }
  // Most identifiers have too few distinct characters, and need no logarithms.
  if (distinct < 2 ** least) return false;
  let bits = 0;
  for (const count of counts) if (count) bits -= (count / token.length) * Math.log2(count / token.length);
  return bits >= least;
}

const isWord = (piece: string) =>
  piece.length >= 3 && /[aeiouy]/i.test(piece) && !/[^aeiouy]{5}/i.test(piece);

/** Identifiers and paths are mostly words; random text changes case or kind every other character. */
export function readsAsWords(token: string): boolean {
  const pieces = token.slice(0, 400).match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  const words = pieces.filter(isWord).join("");
  const vowels = words.replace(/[^aeiou]/gi, "").length;
  const length = pieces.join("").length;
  if (words.length < length * 0.6) return false;
  const pieceLength = length / pieces.length;
  const longWords = pieces.filter((piece) => /[a-z]{6}/.test(piece) && isWord(piece)).length;
  return pieceLength >= 3.5 || longWords >= 2 || (pieceLength >= 2.8 && vowels >= words.length * 0.33);
}

/** Alphabets and counting, as in `abcdef123456`, have high entropy and hide nothing. */
export function isSequence(token: string): boolean {
  let steps = 0;
  for (let at = 1; at < token.length; at++) {
    if (token.charCodeAt(at) - token.charCodeAt(at - 1) === 1) steps++;
  }
  return steps >= token.length * 0.5;
}
