import { Category } from "../artifact/finding.ts";
import { inScope, type Suppression } from "../policy/memory.ts";
import { hasMask } from "../redaction/secrets.ts";
import { type Candidate, MODEL_SOURCE } from "./candidate.ts";
import type { MaskedCode } from "./code.ts";
import { fingerprintOf, occurrenceOf } from "./fingerprint.ts";
import { type Known, matchCandidates } from "./match.ts";
import { locate } from "./quote.ts";

/** The dismissed findings whose code stands in this file, so that a reworded or requoted one is recognized. */
export function locateDismissed(
  suppressions: readonly Suppression[],
  code: MaskedCode,
  path: string,
): (Known & { suppression: Suppression })[] {
  return suppressions.flatMap((suppression) => {
    const { fingerprint, evidence, title = "" } = suppression;
    if (!evidence || !inScope(suppression, path)) return [];
    const category = Category.catch("correctness").parse(suppression.category);
    return (["new", "old"] as const).flatMap((side) =>
      locate(code.lines(path, side), evidence).map((span) => ({
        fingerprint,
        title,
        category,
        evidence,
        source: MODEL_SOURCE,
        place: { path, side, ...span },
        suppression,
      })),
    );
  });
}

/** The suppressions that name this finding. Whether they may hide it is the guard's question. */
export function suppressionsOf(
  finding: Candidate & { fingerprint: string },
  suppressions: readonly Suppression[],
  code: MaskedCode,
): Suppression[] {
  // Different secrets share one mask, so a dismissal of a masked finding holds only within its change.
  if (suppressions.length === 0 || hasMask(finding.evidence)) return [];
  const occurrence = occurrenceOf(code, finding);
  const isNamedBy = (suppression: Suppression) =>
    suppression.fingerprint === finding.fingerprint ||
    (inScope(suppression, finding.path) &&
      (suppression.fingerprint ===
        fingerprintOf({ ...finding, path: suppression.path ?? finding.path }, occurrence) ||
        matchCandidates([finding], locateDismissed([suppression], code, finding.path)).size > 0));
  return suppressions.filter(isNamedBy);
}
