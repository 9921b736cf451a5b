import type { ChangedFile, Hunk } from "../change/change.ts";
import { fileType } from "../change/file-type.ts";
import { type LineRange, mergeRanges } from "../text/lines.ts";
import type { Snapshot } from "./index/snapshot.ts";
import { commentStart, headerOf } from "./structure/boundaries.ts";
import { definitionsAround } from "./structure/references.ts";
import type { Source } from "./structure/source.ts";
import { sourcesOf } from "./structure/sources.ts";

const SMALL_FILE = { lines: 150, chars: 8000 };
/** Lines each way: always, where no definition encloses the change, and at most. */
const MARGIN = { least: 8, loose: 20, most: 60 };
/** Each way. Keeps out minified and data lines, where a few would cost more than the change. */
const MARGIN_CHARS = 4000;

/** How far from `line` towards `wanted` the bounds allow. */
function reach(lines: string[], line: number, wanted: number): number {
  const step = Math.sign(wanted - line);
  let [at, chars] = [line, 0];
  while (at !== wanted && Math.abs(at - line) < MARGIN.most) {
    chars += lines[at + step - 1]?.length ?? Infinity;
    if (chars > MARGIN_CHARS) break;
    at += step;
  }
  return at;
}

function aroundHunk(source: Source, hunk: Hunk): LineRange[] {
  const { lines } = source;
  const changed = hunk.lines.filter(({ kind }) => kind !== "context");
  const within = (line = hunk.newStart) => Math.max(1, Math.min(lines.length, line));
  const [first, last] = [within(changed[0]?.newLine), within(changed.at(-1)?.newLine)];

  const extentAt = (line: number): LineRange => {
    const around = definitionsAround(source, line);
    const unit = around.find(({ kind }) => kind === "function") ?? around[0];
    if (!unit) return { startLine: line - MARGIN.loose, endLine: line + MARGIN.loose };
    return { startLine: commentStart(source, unit.startLine, 15), endLine: unit.endLine };
  };
  const startLine = reach(lines, first, Math.min(extentAt(first).startLine, first - MARGIN.least));
  const endLine = reach(lines, last, Math.max(extentAt(last).endLine, last + MARGIN.least));
  const headers = definitionsAround(source, first)
    .map((definition) => headerOf(source, definition))
    .filter((header) => lines.slice(header.startLine - 1, header.endLine).join("").length < MARGIN_CHARS);
  return [...headers, { startLine, endLine }];
}

/** The new-side lines to show around the file's hunks: sorted, disjoint, and holding the changed lines themselves. */
export async function surroundingsOf(file: ChangedFile, snapshot: Snapshot): Promise<LineRange[]> {
  const { newLines, hunks } = file;
  if (newLines.length === 0 || hunks.length === 0 || fileType(file.path) === "lock") return [];
  if (newLines.length <= SMALL_FILE.lines && newLines.join("").length <= SMALL_FILE.chars) {
    return [{ startLine: 1, endLine: newLines.length }];
  }
  const source = await sourcesOf(snapshot).newSide(file);
  return mergeRanges(
    hunks.flatMap((hunk) => aroundHunk(source, hunk)),
    3,
  );
}
