import type { Place } from "../artifact/finding.ts";
import { edits } from "../change/anchor.ts";
import { diffLines } from "../change/hunks.ts";
import type { MaskedCode } from "../code/masked-code.ts";

/** Whether the review of `commit` already had these lines before it. */
export async function wasSeenAt(
  commit: string | undefined,
  place: Place,
  code: MaskedCode,
): Promise<boolean> {
  const { path } = place;
  const then = commit && (await code.versionsAt(commit, [path])).get(path);
  if (!then) return false;
  return place.side === "new"
    ? !edits(diffLines(then, code.unmaskedLines(path)), place)
    : edits(diffLines(code.unmaskedLines(path, "old"), then), place);
}
