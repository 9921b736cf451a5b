import { createHash } from "node:crypto";
import type { Anchor } from "@riffle/engine/artifact/finding";

type Line = Anchor["start"];

/** An added line has only its new number, a removed one only its old number, and an unchanged one both. */
function numbersOf({ kind, oldLine, newLine }: Line) {
  return {
    ...(kind === "added" ? {} : { old_line: oldLine }),
    ...(kind === "removed" ? {} : { new_line: newLine }),
  };
}

export function positionOf({ path, oldPath, start, end }: Anchor) {
  const pathHash = createHash("sha1").update(path).digest("hex");
  const edgeOf = (line: Line) => ({
    line_code: `${pathHash}_${line.oldLine}_${line.newLine}`,
    type: line.kind === "added" ? "new" : "old",
    ...numbersOf(line),
  });
  const isRange = start.oldLine !== end.oldLine || start.newLine !== end.newLine;
  return {
    position_type: "text",
    old_path: oldPath,
    new_path: path,
    ...numbersOf(end),
    ...(isRange ? { line_range: { start: edgeOf(start), end: edgeOf(end) } } : {}),
  };
}
