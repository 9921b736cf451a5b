import type { Place } from "../artifact/finding.ts";
import { memoized } from "../text/memoized.ts";

export type Span = Pick<Place, "line" | "endLine">;

export function squeeze(text: string): string {
  return text.replace(/\s+/g, "");
}

const squeezed = memoized((lines: readonly string[]) => {
  const pieces = lines.map(squeeze);
  return { lengths: pieces.map(({ length }) => length), haystack: pieces.join("") };
}, new WeakMap());

/** Every place where the lines hold the quote, whatever its white space. */
export function locate(lines: readonly string[], quote: string): Span[] {
  const needle = squeeze(quote);
  if (!needle) return [];
  const { lengths, haystack } = squeezed(lines);
  const spans: Span[] = [];
  let line = 0;
  let lineEnd = 0;
  const lineAt = (offset: number) => {
    while (lineEnd <= offset) lineEnd += lengths[line++] ?? 0;
    return line;
  };
  for (let at = haystack.indexOf(needle); at >= 0; ) {
    spans.push({ line: lineAt(at), endLine: lineAt(at + needle.length - 1) });
    at = haystack.indexOf(needle, at + needle.length);
  }
  return spans;
}

/** Lines between two spans: 0 when they overlap. */
export function distance(a: Span, b: Span): number {
  return Math.max(0, a.line - b.endLine, b.line - a.endLine);
}

export function nearest<T extends Span>(spans: readonly T[], to: Span): T | undefined {
  return spans.toSorted((a, b) => distance(a, to) - distance(b, to))[0];
}

/** Infinite across files and sides. */
export function linesApart(a: Place, b: Place): number {
  return a.path === b.path && a.side === b.side ? distance(a, b) : Number.POSITIVE_INFINITY;
}
