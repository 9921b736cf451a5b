import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** UTF-8, unless a byte-order mark says UTF-16. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, "utf-8");
}

/** Git's own test, a NUL among the first 8,000 bytes, except that UTF-16 is text. */
export function isBinary(bytes: Uint8Array): boolean {
  return bytes.subarray(0, 8000).includes(0) && !getBOMEncoding(bytes)?.startsWith("utf-16");
}

/** Lines as git counts them, without their endings. */
export function splitLines(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

/** One-based and inclusive. */
export interface LineRange {
  startLine: number;
  endLine: number;
}

export function overlaps(a: LineRange, b: LineRange): boolean {
  return a.startLine <= b.endLine && b.startLine <= a.endLine;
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

export function clip(text: string, maxLength: number): string {
  return text.length > maxLength ? `${text.slice(0, maxLength - 1)}…` : text;
}

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}
