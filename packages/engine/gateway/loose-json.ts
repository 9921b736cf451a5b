import { jsonrepair } from "jsonrepair";

/** An object in a model's text. `json` is `undefined` if it cannot be read without a guess. */
export interface FoundObject {
  start: number;
  end: number;
  json: unknown;
}

const KEY = String.raw`(?:"[^"\n]*"|'[^'\n]*')\s*:`;
const COMMENT = String.raw`\/\/[^\n]*|\/\*.*?\*\/`;
const OBJECT_START = /\{\s*(?:["'}]|\w+\s*:|\/[/*])/g;
const TOKEN = new RegExp(String.raw`\s*(?:(${COMMENT})|([{}[\],:"']|-?\w[\w.+-]*))`, "ys");

// Models leave the quotes in quoted code unescaped, so a quote ends a string only before what may follow one.
const stringBefore = (next: string) => new RegExp(String.raw`(["'])((?:\\.|[^\\])*?)\1(?=${next})`, "ys");
const PROPERTY_VALUE = stringBefore(String.raw`\s*(?:,\s*)?(?:\}|${KEY})|\s*,\s*\w+\s*:|[\s,]+\/[/*]`);
const OTHER_STRING = stringBefore(String.raw`\s*[,:\]]|\s+["'/]`);

/** The library would drop the backslash of `\d`, and so change the code that is quoted or suggested. */
function toJsonString(body: string): string {
  const escaped = body.replace(/(\\(?:["\\/bfnrt]|u[\da-fA-F]{4}))|\\'|["\\\p{Cc}]/gu, (match, valid) => {
    if (match === "\\'") return "'";
    return valid ?? JSON.stringify(match).slice(1, -1);
  });
  return `"${escaped}"`;
}

/**
 * The tokens of the object at `start`, if it closes by itself. The library would close a cut-off object, fill
 * in a missing value and drop a `...`, and each of those can turn findings into none.
 */
function tokensAt(text: string, start: number): { tokens: string[]; end: number } | undefined {
  const tokens: string[] = [];
  const closers: string[] = [];
  let at = start;
  do {
    TOKEN.lastIndex = at;
    const [, comment, token] = TOKEN.exec(text) ?? [];
    at = TOKEN.lastIndex;
    if (comment && !/\.\.\.|…/.test(comment)) continue;
    const isValue = tokens.at(-1) === ":";
    if (!token || (isValue && /^[,}\]]/.test(token))) return;
    if (token === '"' || token === "'") {
      const pattern = isValue ? PROPERTY_VALUE : OTHER_STRING;
      pattern.lastIndex = at - 1;
      const body = pattern.exec(text)?.[2];
      // A string that holds a key has lost its closing quote, and swallowed what follows.
      if (body === undefined || new RegExp(String.raw`(?<!\\)${token}\s*:`).test(body)) return;
      tokens.push(toJsonString(body));
      at = pattern.lastIndex;
      continue;
    }
    if (token === "{" || token === "[") closers.push(token === "{" ? "}" : "]");
    if ((token === "}" || token === "]") && closers.pop() !== token) return;
    tokens.push(token);
  } while (closers.length > 0);
  return { tokens, end: at };
}

/** The library guesses anew where each string ends, and errs on code with a brace, so it sees only stand-ins. */
function repaired(tokens: string[]): string {
  const outline = tokens.map((token, at) => (token.startsWith('"') ? `"#${at}"` : token));
  return jsonrepair(outline.join(" ")).replace(/"#(\d+)"/g, (_, at) => tokens[Number(at)] ?? "");
}

/** Of two equal keys only the last would be kept, so every key that was written must be there. */
function jsonOf(tokens: string[]): unknown {
  let keys = 0;
  try {
    const json: unknown = JSON.parse(repaired(tokens), function (this: unknown, _, value: unknown) {
      if (!Array.isArray(this)) keys++;
      return value;
    });
    // The reviver also meets the root, under an empty key.
    return keys - 1 === tokens.filter((token) => token === ":").length ? json : undefined;
  } catch {
    return undefined;
  }
}

/** Each start that never closes is read to the end of the text, as when a model repeats itself in a loop. */
const MAX_UNCLOSED = 20;

/** The outermost whole objects in a text, with the slips that models make in JSON mended. */
export function objectsIn(text: string): FoundObject[] {
  const found: FoundObject[] = [];
  let unclosed = 0;
  for (const { index: start } of text.matchAll(OBJECT_START)) {
    if (start < (found.at(-1)?.end ?? 0)) continue;
    const object = tokensAt(text, start);
    if (object) found.push({ start, end: object.end, json: jsonOf(object.tokens) });
    else if (++unclosed > MAX_UNCLOSED) break;
  }
  return found;
}
