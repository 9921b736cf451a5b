import type { CandidateRecord } from "../artifact/artifact.ts";
import { type Finding, type FindingOutcome, isAtLeast } from "../artifact/finding.ts";
import { type Candidate, MODEL_SOURCE, recordOf } from "./candidate.ts";
import type { Carried } from "./carry.ts";
import type { MaskedCode } from "./code.ts";
import { claimFingerprint } from "./fingerprint.ts";
import { matchCandidates } from "./match.ts";
import { type Examination, outcomeOf } from "./outcome.ts";

/** A defect that stands at the reviewed commit. */
export interface Identified extends Candidate, Pick<Finding, "fingerprint" | "state" | "late"> {
  /** No earlier review knew it. */
  fresh: boolean;
}

/** An earlier finding that stands keeps the words of its thread, so that a model's rewording changes nothing. */
function restate(
  { earlier, place, intact }: Carried,
  foundAgain: Candidate | undefined,
  outcome: FindingOutcome,
  code: MaskedCode,
): Identified {
  const { details, fingerprint, title, severity, category, source } = earlier;
  const { path, side, line, endLine } = foundAgain ?? place ?? earlier;
  const evidence = foundAgain || intact ? code.evidence({ path, side, line, endLine }) : earlier.evidence;
  const told = { explanation: earlier.explanation ?? "", impact: "", suggestion: "", reviewers: [] };
  const keptReplacement = intact && details?.evidence === evidence ? details.replacement : undefined;
  const hasWorsened = foundAgain && !intact && !isAtLeast(severity, foundAgain.severity);
  return {
    ...(foundAgain ?? details ?? told),
    ...(foundAgain && (hasWorsened || source !== MODEL_SOURCE) ? foundAgain : { title, severity, category }),
    ...{ fingerprint, source, path, side, line, endLine, evidence },
    replacement: foundAgain ? foundAgain.replacement : keptReplacement,
    state: outcome.outcome === "returned" ? "returned" : earlier.unposted ? "new" : "open",
    late: Boolean(earlier.late && !hasWorsened),
    fresh: false,
    origin: "earlier",
    // It has an identity, so a dismissed finding that merely shares its lines is not the same one.
    distinct: true,
    sameAs: earlier.dismissedAs,
    reason: outcome.reason,
  };
}

/** Gives each candidate the identity of the earlier finding that it repeats, or a new one. */
export function identify(
  candidates: readonly Candidate[],
  carried: readonly Carried[],
  examination: Examination,
  code: MaskedCode,
) {
  const known = carried.map((entry) => {
    const { earlier, place, intact } = entry;
    const superseded =
      !intact &&
      (earlier.standing === "fixed" || examination.rechecks.get(earlier.fingerprint)?.state === "fixed");
    return { ...earlier, place, superseded, entry };
  });
  const matches = matchCandidates(candidates, known);
  const repeats = new Map([...matches].map(([candidate, { entry }]) => [entry, candidate]));

  const standing: Identified[] = [];
  const outcomes: FindingOutcome[] = [];
  const records: CandidateRecord[] = [];
  for (const entry of carried) {
    const foundAgain = repeats.get(entry);
    const outcome = outcomeOf(entry, foundAgain, examination, code);
    // Doubt keeps a thread open, but it is no ground to start one on code that has since been rewritten.
    const isConfirmed =
      foundAgain || (entry.place && examination.rechecks.get(outcome.fingerprint)?.state === "present");
    const hasLapsed = entry.earlier.unposted && !entry.intact && !isConfirmed;
    if ((outcome.outcome === "open" && !hasLapsed) || outcome.outcome === "returned")
      standing.push(restate(entry, foundAgain, outcome, code));
    if (foundAgain && outcome.outcome === "settled")
      records.push(recordOf(foundAgain, "dropped", outcome.reason, outcome.fingerprint));
    // Its thread may have been posted while this review ran. It must then resolve, but it is no news.
    if (entry.earlier.unposted && outcome.outcome === "fixed")
      outcomes.push({ ...outcome, standing: "fixed" });
    else if (!entry.earlier.unposted) outcomes.push(outcome);
  }

  const taken = new Set(carried.map(({ earlier }) => earlier.fingerprint));
  for (const candidate of candidates.filter((unmatched) => !matches.has(unmatched))) {
    standing.push({
      ...candidate,
      fingerprint: claimFingerprint(code, candidate, taken),
      state: "new",
      late: false,
      fresh: true,
    });
  }
  return { standing, outcomes, records };
}
