import type { ChangedFile, DiffLine } from "../change/change.ts";
import { linesOf } from "../change/hunks.ts";
import type { MaskedCode } from "../findings/code.ts";
import { clip, type LineRange } from "../text/lines.ts";
import { countTokens } from "../text/tokens.ts";

type Row = Pick<DiffLine, "kind" | "text" | "newLine">;

/** A changed file, or a part of a long one, as a model reads it: masked, numbered and in its surroundings. */
export interface Listing {
  file: ChangedFile;
  rows: Row[];
  text: string;
  tokens: number;
}

export const MAX_LINE_LENGTH = 2000;

export const CUT_LINES = `lines cut at ${MAX_LINE_LENGTH} characters`;

/** Padding must not push code past the cut. */
const unpadded = (text: string) => text.replace(/\s{200,}/g, " ");

export function hasCutLines({ hunks }: ChangedFile): boolean {
  return linesOf(hunks, "added").some(({ text }) => unpadded(text).length > MAX_LINE_LENGTH);
}

export const LISTING_KEY =
  'In listings "12 " is an unchanged line, "12+" an added one, "-" a removed one and "…" a gap.';

export function printRows(rows: readonly Row[], length: number): string {
  const printed: string[] = [];
  let next = 1;
  for (const { kind, text, newLine } of rows) {
    if (newLine > next) printed.push("…");
    const gutter = kind === "removed" ? "-" : `${newLine}${kind === "added" ? "+" : ""}`;
    printed.push(`${gutter} ${clip(unpadded(text), MAX_LINE_LENGTH)}`.trimEnd());
    next = kind === "removed" ? newLine : newLine + 1;
  }
  if (next <= length) printed.push("…");
  return printed.join("\n");
}

/** Numbered lines of a file, outside any diff. */
export function printRange(lines: readonly string[], { startLine, endLine }: LineRange): string {
  const first = Math.max(1, startLine);
  const rows = lines
    .slice(first - 1, endLine)
    .map((text, index): Row => ({ kind: "context", text, newLine: first + index }));
  return printRows(rows, lines.length);
}

export function statusLabel({ status, oldPath }: ChangedFile): string {
  return status === "renamed" ? `renamed from ${oldPath}` : status;
}

function fromRows(file: ChangedFile, rows: Row[]): Listing {
  const text = `## ${file.path} (${statusLabel(file)})\n${printRows(rows, file.newLines.length)}`;
  return { file, rows, text, tokens: countTokens(text) };
}

export function listFile(
  code: MaskedCode,
  file: ChangedFile,
  surroundings: readonly LineRange[] = [],
): Listing {
  const [before, after] = [code.lines(file.path, "old"), code.lines(file.path)];
  const rows: Row[] = [];
  let next = 1;
  const surround = (until: number) => {
    for (; next < until; next++) {
      const wanted = surroundings.some(({ startLine, endLine }) => startLine <= next && next <= endLine);
      if (wanted) rows.push({ kind: "context", text: after[next - 1] ?? "", newLine: next });
    }
  };
  for (const hunk of file.hunks) {
    surround(hunk.newStart);
    for (const row of hunk.lines) {
      rows.push({
        ...row,
        text: (row.kind === "removed" ? before[row.oldLine - 1] : after[row.newLine - 1]) ?? "",
      });
    }
    next = hunk.newStart + hunk.newLines;
  }
  surround(after.length + 1);
  return fromRows(file, rows);
}

/** Halves that overlap a little. One with no changed line is left out. */
export function halveListing({ file, rows }: Listing): Listing[] {
  const middle = Math.ceil(rows.length / 2);
  const overlap = Math.min(10, Math.floor(rows.length / 10));
  return [rows.slice(0, middle + overlap), rows.slice(middle - overlap)]
    .filter((half) => half.some(({ kind }) => kind !== "context"))
    .map((half) => fromRows(file, half));
}

export function shownLines(listings: readonly Listing[]): Map<string, LineRange[]> {
  const shown = new Map<string, LineRange[]>();
  for (const { file, rows } of listings) {
    const ranges = shown.get(file.path) ?? [];
    shown.set(file.path, ranges);
    for (const { newLine } of rows.filter(({ kind }) => kind !== "removed")) {
      const last = ranges.at(-1);
      if (last?.endLine === newLine - 1) last.endLine = newLine;
      else ranges.push({ startLine: newLine, endLine: newLine });
    }
  }
  return shown;
}

export function tokensOf(listings: readonly Listing[]): number {
  return listings.reduce((sum, { tokens }) => sum + tokens, 0);
}

export function pathsOf(listings: readonly Listing[]): string[] {
  return [...new Set(listings.map(({ file }) => file.path))];
}
