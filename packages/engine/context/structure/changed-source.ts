import type { ChangedFile } from "../../change/change.ts";
import { memoized } from "../../text/memoized.ts";
import { parseSource } from "./source.ts";

export const newSourceOf = memoized(
  (file: ChangedFile) => parseSource(file.path, `${file.newLines.join("\n")}\n`),
  new WeakMap(),
);
