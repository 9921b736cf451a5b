import type { ChangedFile, DiffLine } from "../change/change.ts";
import { clip, type LineRange, mergeRanges } from "../text/lines.ts";
import { estimateTokens } from "../text/tokens.ts";
import type { MaskedCode } from "./masked-code.ts";
import type { Span } from "./quote.ts";
import { sampleOf } from "./sample.ts";

type Row = Pick<DiffLine, "kind" | "text" | "newLine">;

/** A changed file, or a part of a long one, as a model reads it: masked, numbered and in its surroundings. */
export interface Listing {
  file: ChangedFile;
  rows: Row[];
  /** Said in its heading and in the coverage, when the rows are a sample of bulk data. */
  sampled?: string | undefined;
  text: string;
  /** Estimated from its size. */
  tokens: number;
}

/** An unchanged line is cut here. A changed one goes on in further rows. */
const MAX_ROW_LENGTH = 2000;

export const LISTING_KEY =
  'In listings "12 " is an unchanged line, "12+" an added one, "-" a removed one and "…" a gap.';

/** Padding and embedded images hold no code. */
function withoutFiller(text: string): string {
  if (text.length < 200) return text;
  return text.replace(/\s{200,}/g, " ").replace(/(?<=;base64,)[\w+/]{1000,}/g, "…");
}

function printRows(rows: readonly Row[], length: number): string {
  const printed: string[] = [];
  let next = 1;
  for (const { kind, text, newLine } of rows) {
    if (newLine > next) printed.push("…");
    const gutter = kind === "removed" ? "-" : `${newLine}${kind === "added" ? "+" : ""}`;
    printed.push(`${gutter} ${text}`.trimEnd());
    next = kind === "removed" ? newLine : newLine + 1;
  }
  if (next <= length) printed.push("…");
  return printed.join("\n");
}

const contextRow = (text: string, newLine: number, maxLength = MAX_ROW_LENGTH): Row => ({
  kind: "context",
  text: clip(withoutFiller(text), maxLength),
  newLine,
});

/** Numbered lines of a file, outside any diff. Those in `whole` are never cut. */
export function printRange(
  lines: readonly string[],
  { startLine, endLine }: LineRange,
  whole?: Span,
): string {
  const first = Math.max(1, startLine);
  const rows = lines.slice(first - 1, endLine).map((text, index) => {
    const line = first + index;
    return contextRow(
      text,
      line,
      whole && whole.line <= line && line <= whole.endLine ? Infinity : undefined,
    );
  });
  return printRows(rows, lines.length);
}

export function statusLabel({ status, oldPath, reportedAs }: ChangedFile): string {
  const label = status === "renamed" ? `renamed from ${oldPath}` : status;
  return reportedAs === "symlink" ? `${label} symbolic link` : label;
}

function fromRows({ file, sampled }: Pick<Listing, "file" | "sampled">, rows: Row[]): Listing {
  const heading = `## ${file.path} (${statusLabel(file)})${sampled ? `\n[${sampled}]` : ""}`;
  const text = `${heading}\n${printRows(rows, file.newLines.length)}`;
  return { file, rows, sampled, text, tokens: estimateTokens(text) };
}

export function listFile(
  code: MaskedCode,
  file: ChangedFile,
  surroundings: readonly LineRange[] = [],
): Listing {
  const [before, after] = [code.lines(file.path, "old"), code.lines(file.path)];
  const rows: Row[] = [];
  const add = ({ kind, oldLine, newLine }: DiffLine) => {
    if (kind === "context") return void rows.push(contextRow(after[newLine - 1] ?? "", newLine));
    const text = withoutFiller((kind === "removed" ? before[oldLine - 1] : after[newLine - 1]) ?? "");
    for (let at = 0; at === 0 || at < text.length; at += MAX_ROW_LENGTH)
      rows.push({ kind, text: text.slice(at, at + MAX_ROW_LENGTH), newLine });
  };

  const sample = sampleOf(file);
  if (sample) {
    sample.rows.forEach(add);
    return fromRows({ file, sampled: sample.note }, rows);
  }
  let next = 1;
  const surround = (until: number) => {
    for (const { startLine, endLine } of mergeRanges(surroundings))
      for (let line = Math.max(next, startLine); line <= endLine && line < until; line++)
        rows.push(contextRow(after[line - 1] ?? "", line));
  };
  for (const hunk of file.hunks) {
    surround(hunk.newStart);
    hunk.lines.forEach(add);
    next = hunk.newStart + hunk.newLines;
  }
  surround(after.length + 1);
  return fromRows({ file }, rows);
}

/** Parts of about equal length that overlap a little. One with no changed line is left out. */
export function cutListing(listing: Listing, parts: number): Listing[] {
  const { rows } = listing;
  const size = Math.ceil(rows.length / parts);
  const overlap = Math.min(10, Math.floor(size / 5));
  return Array.from({ length: parts }, (_, n) =>
    rows.slice(Math.max(0, n * size - overlap), (n + 1) * size + overlap),
  )
    .filter((part) => part.some(({ kind }) => kind !== "context"))
    .map((part) => fromRows(listing, part));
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
