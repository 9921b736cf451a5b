import type { Range } from "web-tree-sitter";
import type { LineRange } from "../../text/lines.ts";
import { indentOf } from "./indentation.ts";
import { countUpTo } from "./offsets.ts";

const OPENS_BODY = /(?:\)[^(){};]*|=> ?)\{$/;
const OPENS_TYPE =
  /^(?:pub\(\w+\))?[^(]*\b(?:class|record|struct|interface|namespace|module|enum|impl|trait)\b/;
/** A body with these in it adds to the file's imports or exports. */
const TOUCHES_MODULES = /\b(?:import[ (]|require\(|exports[. ]|use \w+::)/;
const MAX_HEADER_LINES = 40;

/** The statement that ends in this line: parameters may take many lines, and a brace one of its own. */
function headerEndingAt(lines: string[], at: number): string {
  const indent = indentOf(lines[at]);
  const continues = (line = "") => indentOf(line) > indent || /^\s*(?:[)}{]|where\b)/.test(line);
  let first = at;
  while (first > Math.max(0, at - MAX_HEADER_LINES) && continues(lines[first])) first--;
  return lines
    .slice(first, at + 1)
    .map((line) => line.slice(-200).trim())
    .join(" ");
}

function opensBody(lines: string[], at: number, braces: boolean): boolean {
  const line = lines[at] ?? "";
  if (!line.endsWith(braces ? "{" : ":")) return false;
  const header = headerEndingAt(lines, at);
  return braces
    ? OPENS_BODY.test(header.slice(-200)) && !OPENS_TYPE.test(header)
    : /^(?:async )?def .*\)[^()]*:$/.test(header);
}

/** Where a Python body goes on after the last of its own one-line imports, which often open it. */
function afterImports(lines: string[], start: number, end: number): number {
  const body = lines.slice(start, end);
  const indent = indentOf(body.find((line) => line.trim()));
  const isImport = (line: string) =>
    indentOf(line) === indent && /^\s*(?:from [\w.]+ )?import [\w., ]+$/.test(line);
  return start + body.findLastIndex(isImport) + 1;
}

/**
 * The insides of functions, found by indentation. Most of a file's text is there and none of what other files
 * can see, so parsing without them gives the same outline sooner. A function that holds one of the sorted
 * `spared` lines is left out, though not those inside it.
 */
export function functionBodies(lines: string[], braces: boolean, spared: readonly number[]): LineRange[] {
  const bodies: LineRange[] = [];
  for (let at = 0; at < lines.length; at++) {
    if (!opensBody(lines, at, braces)) continue;
    const indent = indentOf(lines[at]);
    let end = at + 1;
    while (end < lines.length && indentOf(lines[end]) > indent) end++;
    if (countUpTo(spared, end + 1) > countUpTo(spared, at)) continue;
    const start = braces ? at + 1 : afterImports(lines, at + 1, end);
    const body = lines.slice(start, end).join("\n");
    // Anything else is a string or a directive that breaks the indentation.
    const closes = braces
      ? lines[end]?.[indent] === "}" && indentOf(lines[end]) === indent
      : !/^\s*#/.test(lines[end] ?? "");
    const inString = body.split(braces ? "`" : '"""').length % 2 === 0;
    if (!closes || inString || TOUCHES_MODULES.test(body)) continue;
    let endLine = end;
    while (endLine > start && lines[endLine - 1]?.trim() === "") endLine--;
    if (endLine > start) bodies.push({ startLine: start + 1, endLine });
    at = end - 1;
  }
  return bodies;
}

/** All of a file but these bodies, as the parser takes it. */
export function rangesOutside(bodies: LineRange[], offsets: number[], length: number): Range[] {
  const rows = [0, ...bodies.map(({ endLine }) => endLine)];
  return rows.map((row, at) => {
    const endRow = (bodies[at]?.startLine ?? offsets.length + 1) - 1;
    return {
      startIndex: offsets[row] ?? length,
      endIndex: offsets[endRow] ?? length,
      startPosition: { row, column: 0 },
      endPosition: { row: endRow, column: 0 },
    };
  });
}
