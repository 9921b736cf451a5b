import { diffArrays } from "diff";

export interface PatchLine {
  sign: string;
  /** Both running counters: an added line holds the number of the next old line. */
  old: number;
  new: number;
  hunk: number;
}

/** Written apart from the engine's parser, so that a mistake there cannot agree with itself. */
export function patchLines(patch: string): PatchLine[] {
  const lines: PatchLine[] = [];
  let at = { old: 0, new: 0, hunk: 0 };
  for (const text of patch.split("\n")) {
    const header = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    const sign = text[0];
    if (header) at = { old: Number(header[1]), new: Number(header[2]), hunk: at.hunk + 1 };
    else if (sign && sign !== "\\") {
      lines.push({ sign, ...at });
      if (sign !== "+") at.old++;
      if (sign !== "-") at.new++;
    }
  }
  return lines;
}

/** Where a line of `before` stands in `after`, unless it was changed. */
export function followLine(before: string, after: string, line: number): number | undefined {
  let [old, shift] = [0, 0];
  for (const part of diffArrays(before.split("\n"), after.split("\n"))) {
    if (part.added) {
      shift += part.count;
      continue;
    }
    old += part.count;
    if (line <= old) return part.removed ? undefined : line + shift;
    if (part.removed) shift -= part.count;
  }
  return undefined;
}
