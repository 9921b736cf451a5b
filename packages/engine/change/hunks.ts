import { parsePatch, type StructuredPatchHunk, structuredPatch } from "diff";
import { splitLines } from "../text/lines.ts";
import type { DiffLine, Hunk } from "./change.ts";

const KINDS: Record<string, DiffLine["kind"]> = { "+": "added", "-": "removed" };

/** Diffing is quadratic in the number of edits. Past this many, the file counts as rewritten. */
const MAX_EDITS = 4000;

function numbered({ oldStart, oldLines, newStart, newLines, lines }: StructuredPatchHunk): Hunk {
  let oldLine = oldStart;
  let newLine = newStart;
  const rows = lines
    .filter((line) => !line.startsWith("\\"))
    .map((line) => {
      const kind = KINDS[line.charAt(0)] ?? "context";
      const row = { kind, text: line.slice(1).replace(/^\uFEFF|\r$/g, ""), oldLine, newLine };
      if (kind !== "added") oldLine++;
      if (kind !== "removed") newLine++;
      return row;
    });
  return { oldStart, oldLines, newStart, newLines, lines: rows };
}

/** An empty side starts at the line that would come next, so a new file's `oldStart` is 1. */
export function parseHunks(patch: string): Hunk[] {
  return parsePatch(patch).flatMap((file) => file.hunks.map(numbered));
}

export function diffTexts(before: string, after: string): Hunk[] {
  if (before === after) return [];
  const options = { context: 3, maxEditLength: MAX_EDITS };
  const patch = before && after ? structuredPatch("", "", before, after, "", "", options) : undefined;
  if (patch) return patch.hunks.map(numbered);
  const removed = splitLines(before).map((line) => `-${line}`);
  const added = splitLines(after).map((line) => `+${line}`);
  const whole = { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length };
  return [numbered({ ...whole, lines: removed.concat(added) })];
}

export function diffLines(before: readonly string[], after: readonly string[]): Hunk[] {
  return diffTexts(`${before.join("\n")}\n`, `${after.join("\n")}\n`);
}

/** The old side, by undoing the hunks on the new one. `undefined` when they do not describe that text. */
export function undoHunks(newLines: readonly string[], hunks: readonly Hunk[]): string[] | undefined {
  const pieces: (readonly string[])[] = [];
  let next = 0;
  for (const hunk of hunks) {
    if (hunk.lines.some((line) => line.kind !== "removed" && line.text !== newLines[line.newLine - 1]))
      return;
    pieces.push(
      newLines.slice(next, hunk.newStart - 1),
      hunk.lines.filter((line) => line.kind !== "added").map((line) => line.text),
    );
    next = hunk.newStart - 1 + hunk.newLines;
  }
  return [...pieces, newLines.slice(next)].flat();
}

export function linesOf(hunks: readonly Hunk[], kind: DiffLine["kind"]): DiffLine[] {
  return hunks.flatMap((hunk) => hunk.lines.filter((line) => line.kind === kind));
}

/** The new number of an old line. A line that was removed maps to the start or end of what replaced it. */
export function carryLine(hunks: readonly Hunk[], line: number, edge: "start" | "end"): number {
  const hunk = hunks.findLast(({ oldStart }) => oldStart <= line);
  if (!hunk) return line;
  const at = hunk.lines.findIndex((row) => row.kind !== "added" && row.oldLine === line);
  const row = hunk.lines[at];
  if (!row) return line + hunk.newStart + hunk.newLines - hunk.oldStart - hunk.oldLines;
  if (row.kind === "context" || edge === "start") return row.newLine;
  const next = hunk.lines.slice(at).find(({ kind }) => kind === "context");
  return (next?.newLine ?? hunk.newStart + hunk.newLines) - 1;
}
