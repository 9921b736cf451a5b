import type { ChangedFile } from "../change/change.ts";

/** Fewer changed lines than this are read faster than a walkthrough of them. */
const WORTH_A_WALKTHROUGH = 30;

export function isTiny(files: readonly ChangedFile[]): boolean {
  return files.reduce((sum, file) => sum + file.additions + file.deletions, 0) < WORTH_A_WALKTHROUGH;
}
