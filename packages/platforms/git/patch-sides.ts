import { PermanentError } from "@riffle/engine/errors";
import { applyPatch, reversePatch, type StructuredPatch } from "diff";
import type { PatchedFile } from "./patch-files.ts";

const MAX_LINE = 1_000_000;

export interface Sides {
  before: string;
  after: string;
  /** The file was not at hand, so the lines between its hunks are blank. */
  partial: boolean;
}

/** A file's whole text before and after. `known` holds the work tree, which may have the patch or not. */
export function sidesOf(file: PatchedFile, known: ReadonlyMap<string, string>): Sides {
  const { steps, status } = file;
  const undoing = steps.map((step) => reversePatch(step)).reverse();
  const start = status === "added" ? "" : known.get(file.oldPath);
  const end = status === "removed" ? "" : known.get(file.path);
  const [done, undone] = [applyAll(start, steps), applyAll(end, undoing)];

  const forward = start !== undefined && done !== undefined && { before: start, after: done };
  const backward = end !== undefined && undone !== undefined && { before: undone, after: end };
  // Where both directions fit, the longer text is the one that matched more lines.
  const grows = steps.flatMap((step) => step.hunks).reduce((sum, h) => sum + h.newLines - h.oldLines, 0) > 0;
  const whole = grows ? backward || forward : forward || backward;
  if (whole) return { ...whole, partial: false };

  const before = outline(steps[0], file.path);
  const after = applyAll(before, steps);
  if (after !== undefined) return { before, after, partial: true };
  throw new PermanentError(
    `the patches of ${file.path} do not fit together: pass one diff of the whole change`,
  );
}

function applyAll(text: string | undefined, steps: readonly StructuredPatch[]): string | undefined {
  let result = text;
  for (const step of steps) {
    const next = result !== undefined && applyPatch(result, step);
    result = next === false ? undefined : next;
  }
  return result;
}

/** The old side as far as the patch shows it, each line at its true number. */
function outline(patch: StructuredPatch | undefined, path: string): string {
  const lines: string[] = [];
  for (const hunk of patch?.hunks ?? []) {
    if (!(hunk.oldStart <= MAX_LINE))
      throw new PermanentError(`a hunk of ${path} has an impossible line number`);
    while (lines.length < hunk.oldStart - 1) lines.push("\n");
    for (const [at, line] of hunk.lines.entries()) {
      const ending = hunk.lines[at + 1]?.startsWith("\\") ? "" : "\n";
      if (!/^[+\\]/.test(line)) lines.push(line.slice(1) + ending);
    }
  }
  return lines.join("");
}
