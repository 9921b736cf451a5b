import { type EarlierFinding, type Finding, hasGrown, placesOf, restored } from "../artifact/finding.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { type Gate, waives } from "../gate/gate.ts";
import type { Memo } from "../reuse/memo.ts";
import { digest } from "../text/digest.ts";
import { carryPlaces, type TrackedPlace } from "./carry.ts";

/** A finding of this change, from the review that raises it until it is fixed or settled. */
export interface TrackedFinding {
  /** What was said of it. Where it stands now is in `places`. */
  finding: Finding;
  places: [TrackedPlace, ...TrackedPlace[]];
  /** As this review found it. `new`: no earlier review knew it. `dismissed`: it is known from the team's memory. */
  standing: EarlierFinding["standing"] | "new" | "dismissed";
  /** How the forge, or a local branch's record, holds it. Absent until it is posted. */
  posted?: EarlierFinding | undefined;
  /** The fingerprint of the dismissal that it was found to repeat. */
  dismissedAs?: string | undefined;
}

/**
 * The earlier findings at the commit under review: those that were posted, and those that only the last review's
 * memo knows. Those may be posted yet, or were overtaken by a push, and either way they keep their fingerprints.
 */
export async function trackFindings(
  earlier: readonly EarlierFinding[],
  memo: Memo | undefined,
  gate: Gate,
  code: MaskedCode,
): Promise<TrackedFinding[]> {
  const posted = new Map(earlier.map((finding) => [finding.fingerprint, finding]));
  const remembered = new Map(memo?.findings.map((entry) => [entry.finding.fingerprint, entry]));
  const stored = [...new Set([...posted.keys(), ...remembered.keys()])].flatMap((fingerprint) => {
    const shown = posted.get(fingerprint);
    const kept = remembered.get(fingerprint);
    const latest = kept && memo && { ...kept, commit: memo.head };
    if (!shown) return latest ? [{ ...latest, standing: "open" as const, posted: undefined }] : [];
    const { waiver } = shown;
    const isOverruled = shown.standing === "settled" && waiver && !waives(gate, waiver, shown);
    const asShown = {
      finding: restored(shown),
      commit: shown.commit,
      standing: isOverruled ? "open" : shown.standing,
      posted: shown,
    };
    if (!latest) return [asShown];
    if (shown.standing !== "settled" || !hasGrown(latest.finding, shown))
      return [{ ...asShown, ...latest, finding: { ...latest.finding, waiver } }];
    // A member decided on the finding as it was shown. What it has become since is another.
    const finding = { ...latest.finding, fingerprint: digest(fingerprint).slice(0, 16) };
    return [asShown, { ...latest, finding, standing: "open" as const, posted: undefined }];
  });
  const carried = await carryPlaces(
    stored.map((entry) => ({ ...entry, places: placesOf(entry.finding) })),
    code,
  );
  return stored.flatMap(({ commit, ...tracked }, index) => {
    // Two places become one when a file gives way to its twin.
    const keyOf = ({ path, side, line, endLine, code }: TrackedPlace) =>
      digest(path, side, line, endLine, code);
    const [first, ...others] = new Map(carried[index]?.map((place) => [keyOf(place), place])).values();
    return first ? [{ ...tracked, places: [first, ...others] }] : [];
  });
}
