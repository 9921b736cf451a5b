import type { LineRange } from "../../text/lines.ts";
import { isProse } from "./references.ts";
import type { Source } from "./source.ts";
import type { Definition } from "./structure.ts";

const CONTINUED = /(?:[-+*=|&?.\\]|=>)$/;
const CONTINUING = /^\s*(?:[.?:]|&&|\|\|)/;

/** The lines of a range after which no expression, string or comment is left open. */
function* boundaries(source: Source, { startLine, endLine }: LineRange): Generator<number> {
  const open: string[] = [];
  for (let line = startLine; line <= Math.min(endLine, source.lines.length); line++) {
    const text = source.lines[line - 1] ?? "";
    const offset = source.lineOffsets[line - 1] ?? 0;
    for (const { 0: bracket, index } of text.matchAll(/[()[\]{}]/g)) {
      if (isProse(source, offset + index)) continue;
      if ("([{".includes(bracket)) open.push(bracket);
      else open.pop();
    }
    const inProse = isProse(source, offset + text.length);
    const continues = CONTINUED.test(text.slice(-2)) || CONTINUING.test(source.lines[line] ?? "");
    if ((open.at(-1) ?? "{") === "{" && !inProse && !continues) yield line;
  }
}

/** About `length` lines from the start of a range, running on a little to end with a whole statement. */
export function openingOf(source: Source, range: LineRange, length: number, slack = 4): LineRange {
  const { startLine } = range;
  const wanted = startLine + length - 1;
  if (range.endLine <= wanted + slack / 2) return { startLine, endLine: range.endLine };
  for (const endLine of boundaries(source, { startLine, endLine: Math.min(range.endLine, wanted + slack) })) {
    if (endLine >= wanted) return { startLine, endLine };
  }
  return { startLine, endLine: wanted };
}

/** Decorators, name, parameters and return type. */
export function headerOf(source: Source, definition: Definition): LineRange {
  return openingOf(source, definition, definition.nameLine - definition.startLine + 1, 8);
}

/** The first line of the comment directly above a line, or that line itself. */
export function commentStart(source: Source, line: number, maxLines: number): number {
  let start = line;
  while (start > Math.max(1, line - maxLines) && /^\s*(?:\/[/*]|\*|#)/.test(source.lines[start - 2] ?? ""))
    start--;
  return start;
}

export function linesAround({ lines }: Pick<Source, "lines">, line: number, margin: number): LineRange {
  return { startLine: Math.max(1, line - margin), endLine: Math.min(lines.length, line + margin) };
}
