import type { LineRange } from "../../text/lines.ts";

/** Infinite for a blank line, which belongs to whatever block is around it. */
export function indentOf(line: string | undefined): number {
  const indent = line?.search(/\S/) ?? 0;
  return indent < 0 ? Infinity : indent;
}

/** The last line of what starts at `line`: all that is indented under it, and the bracket or `end` that closes it. */
export function blockEnd(lines: readonly string[], line: number, maxLines: number): number {
  const indent = indentOf(lines[line - 1]);
  let end = line;
  for (let at = line; at < Math.min(lines.length, line + maxLines); at++) {
    const own = indentOf(lines[at]);
    const closes = own === indent && /^\s*(?:[{)\]}]|end\b|<\/)/.test(lines[at] ?? "");
    if (own <= indent && !closes) break;
    if (own !== Infinity) end = at + 1;
  }
  return end;
}

/** The closest line above with less indentation. */
export function parentLine(lines: readonly string[], line: number, maxLines: number): number | undefined {
  const indent = indentOf(lines[line - 1]);
  for (let at = line - 1; at >= Math.max(1, line - maxLines); at--) {
    if (indentOf(lines[at - 1]) < indent && !/^\s*[{)]/.test(lines[at - 1] ?? "")) return at;
  }
  return undefined;
}

/** The largest block of at most `maxLines` that holds the line, in any language that indents. */
export function blockAround(lines: readonly string[], line: number, maxLines: number): LineRange | undefined {
  let block: LineRange | undefined;
  for (let start: number | undefined = line; start; start = parentLine(lines, start, maxLines)) {
    const endLine = blockEnd(lines, start, maxLines);
    if (endLine - start >= maxLines) break;
    if (endLine >= line) block = { startLine: start, endLine };
  }
  return block;
}
