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

/** Sorted, with ranges that touch, or lie within `gap` lines of each other, joined. */
export function mergeRanges(ranges: readonly LineRange[], gap = 0): LineRange[] {
  const merged: LineRange[] = [];
  for (const { startLine, endLine } of [...ranges].sort((a, b) => a.startLine - b.startLine)) {
    const last = merged.at(-1);
    if (last && startLine <= last.endLine + 1 + gap) last.endLine = Math.max(last.endLine, endLine);
    else merged.push({ startLine, endLine });
  }
  return merged;
}

/** The parts of `range` outside all of `holes`. */
export function subtractRanges(range: LineRange, holes: readonly LineRange[]): LineRange[] {
  const parts: LineRange[] = [];
  let startLine = range.startLine;
  for (const hole of mergeRanges(holes)) {
    parts.push({ startLine, endLine: Math.min(range.endLine, hole.startLine - 1) });
    startLine = Math.max(startLine, hole.endLine + 1);
  }
  return [...parts, { startLine, endLine: range.endLine }].filter((part) => part.startLine <= part.endLine);
}

export function linesAround({ lines }: Pick<Source, "lines">, line: number, margin: number): LineRange {
  return { startLine: Math.max(1, line - margin), endLine: Math.min(lines.length, line + margin) };
}
