import type { Anchor, Place } from "../artifact/finding.ts";
import type { ChangedFile, DiffLine, Hunk } from "./change.ts";

export function covers(place: Omit<Place, "path">, row: DiffLine): boolean {
  if ((place.side === "old") !== (row.kind === "removed")) return false;
  const line = place.side === "old" ? row.oldLine : row.newLine;
  return line >= place.line && line <= place.endLine;
}

/** Whether the hunks add, or on the old side remove, any of these lines. */
export function edits(hunks: readonly Hunk[], place: Omit<Place, "path">): boolean {
  return hunks.some(({ lines }) => lines.some((row) => row.kind !== "context" && covers(place, row)));
}

/** Forges take comments only inside one hunk, so a longer range is narrowed to the hunk that changes most of it. */
export function anchorOf(file: ChangedFile, place: Omit<Place, "path">): Anchor | undefined {
  const changed = (rows: DiffLine[]) => rows.filter((row) => row.kind !== "context").length;
  const [rows] = file.hunks
    .map((hunk) => hunk.lines.filter((row) => covers(place, row)))
    .filter((inRange) => inRange.length > 0)
    .sort((a, b) => changed(b) - changed(a));
  const [first, last] = [rows?.[0], rows?.at(-1)];
  if (!first || !last || file.reportedAs) return;
  // Git's headers count an absent side from 0, and GitLab's line codes follow them.
  const point = ({ kind, oldLine, newLine }: DiffLine) => ({
    kind,
    oldLine: file.oldLines.length === 0 ? 0 : oldLine,
    newLine: file.newLines.length === 0 ? 0 : newLine,
  });
  return { path: file.path, oldPath: file.oldPath, start: point(first), end: point(last) };
}
