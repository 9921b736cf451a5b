import { type ChangeDiff, touchedPaths } from "../change/change.ts";
import { PermanentError } from "../errors.ts";
import { count } from "../text/count.ts";
import { globMatcher } from "../text/glob.ts";
import type { TrackedPlace } from "./carry.ts";
import type { TrackedFinding } from "./tracked.ts";

/** The part of a change that `only` names, or without it the whole. The rest is still there to be looked up. */
export function partOf({ files }: ChangeDiff, only: readonly string[] | undefined) {
  const matches = only ? globMatcher(only) : () => true;
  const inside = files.filter(({ path, oldPath }) => matches(path) || matches(oldPath));
  // A mistyped glob must not pass for a clean review.
  if (inside.length === 0 && files.length > 0)
    throw new PermanentError(
      `--only ${only?.join(" ")} matches nothing among ${count(files.length, "changed file")}, such as ${files[0]?.path}. Paths start at the top of the repository`,
    );
  const [own, changed] = [new Set(touchedPaths(inside)), new Set(touchedPaths(files))];
  // Any part may be the cause of a finding in an unchanged file.
  const isInside = ({ path, code }: TrackedPlace) =>
    own.has(path) || matches(path) || (!changed.has(path) && code !== "gone" && code !== "left");
  const leftOut = new Set<string>();
  return {
    files: inside,
    has: (path: string) => own.has(path),
    narrow: (tracked: readonly TrackedFinding[]) =>
      tracked.filter(({ finding, places, standing }) => {
        if (standing === "dismissed" || places.some(isInside)) return true;
        if (standing === "new" || standing === "open") leftOut.add(finding.fingerprint);
        return false;
      }),
    notes: () => (leftOut.size > 0 ? [`Not shown: ${count(leftOut.size, "finding")} outside --only.`] : []),
  };
}
