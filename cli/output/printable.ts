/** Control characters start terminal escapes, and direction marks make code read as what it is not. */
const UNSAFE = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Text of a model, a repository or a forge, made safe for a terminal. */
export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(UNSAFE, "\ufffd");
}

export function printableLine(text: string): string {
  return printable(text).replace(/\s+/g, " ").trim();
}

/** The same JSON, with the unsafe characters that `JSON.stringify` lets through written as escapes. */
export function printableJson(json: string): string {
  return json.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
