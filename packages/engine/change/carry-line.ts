import type { Hunk } from "./change.ts";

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
