import {
  Category,
  type Finding,
  isSerious,
  MODEL_SOURCE,
  placesOf,
  restored,
  type Waiver,
} from "../artifact/finding.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { locate } from "../code/quote.ts";
import { hides, inScope, type Suppression } from "../policy/memory.ts";
import { hasMask } from "../redaction/secrets.ts";
import { fingerprintOf, occurrenceOf } from "./fingerprint.ts";
import type { TrackedFinding } from "./tracked.ts";

/** The dismissed findings whose code stands in the change, so that a reworded or requoted one is recognized. */
export function trackDismissed(suppressions: readonly Suppression[], code: MaskedCode): TrackedFinding[] {
  return suppressions.flatMap((suppression) => {
    const { fingerprint, evidence, title = "", severity = "minor" } = suppression;
    if (!evidence) return [];
    const [first, ...others] = code.change.files
      .filter(({ path }) => inScope(suppression, path))
      .flatMap(({ path }) =>
        (["new", "old"] as const).flatMap((side) =>
          locate(code.lines(path, side), evidence).map((span) => ({ path, side, ...span })),
        ),
      )
      .map((place) => ({ ...place, title, evidence, code: "intact" as const, since: [] }));
    if (!first) return [];
    const category = Category.safeParse(suppression.category).data ?? "correctness";
    const identity = { ...first, fingerprint, severity, category, source: MODEL_SOURCE, otherPlaces: [] };
    return [
      {
        finding: restored({ ...identity, commit: code.change.head }),
        places: [first, ...others],
        standing: "dismissed",
      },
    ];
  });
}

/** The suppressions that name this finding, at all its places. */
export function suppressionsOf(
  finding: Finding,
  dismissedAs: string | undefined,
  suppressions: readonly Suppression[],
  code: MaskedCode,
): Suppression[] {
  // Different secrets share one mask, so a dismissal of a masked finding holds only within its change.
  if (hasMask(finding.evidence)) return [];
  const { fingerprint, category } = finding;
  const places = placesOf(finding).map((place) => ({ ...place, category }));
  return suppressions.filter(
    (suppression) =>
      suppression.fingerprint === dismissedAs ||
      (suppression.fingerprint === fingerprint && places.length === 1 && finding.evidence !== "") ||
      places.every(
        (place) =>
          place.evidence !== "" &&
          inScope(suppression, place.path) &&
          suppression.fingerprint ===
            fingerprintOf({ ...place, path: suppression.path ?? place.path }, occurrenceOf(code, place)),
      ),
  );
}

/** Only an accepted risk hides a P1 or P2, and not one that was accepted as a slighter finding. */
export function mayHide({ feedbackType, severity }: Suppression, finding: Finding): boolean {
  const hasWorsened = severity && isSerious(finding.severity) && !isSerious(severity);
  return hides(feedbackType, finding.severity) && !hasWorsened;
}

/** `plainAuthor` is the change's author, unless they are a maintainer. */
export function waiverBy({ author }: Suppression, plainAuthor: string | undefined): Waiver {
  const isOwn = author !== undefined && author.toLowerCase() === plainAuthor?.toLowerCase();
  return { how: "remembered", by: author, entitled: !isOwn };
}
