import { posix } from "node:path";
import type { ChangedFile } from "../change/change.ts";
import { wordsOf } from "../findings/similarity.ts";
import { memoized } from "../text/memoized.ts";

export const LINES_AROUND = 10;

/** One edit can bear on other code only through a name that stands near both. */
export const wordsNearEdits = memoized((file: ChangedFile) => {
  const near = file.hunks.flatMap(({ lines, newStart }) => [
    ...file.newLines.slice(Math.max(0, newStart - 1 - LINES_AROUND), newStart),
    ...lines.map(({ text }) => text),
  ]);
  return wordsOf([posix.parse(file.path).name, ...near].join("\n"));
}, new WeakMap());
