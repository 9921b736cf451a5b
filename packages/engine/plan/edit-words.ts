import { posix } from "node:path";
import type { ChangedFile } from "../change/change.ts";
import { wordsOf } from "../findings/similarity.ts";

export const LINES_AROUND = 10;

const fileWords = new WeakMap<ChangedFile, Set<string>>();

/** One edit can bear on other code only through a name that stands near both. */
export function wordsNearEdits(file: ChangedFile): Set<string> {
  const near = () =>
    file.hunks.flatMap(({ lines, newStart }) => [
      ...file.newLines.slice(Math.max(0, newStart - 1 - LINES_AROUND), newStart),
      ...lines.map(({ text }) => text),
    ]);
  const words = fileWords.get(file) ?? wordsOf([posix.parse(file.path).name, ...near()].join("\n"));
  fileWords.set(file, words);
  return words;
}
