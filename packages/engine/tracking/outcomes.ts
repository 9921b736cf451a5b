import type { Artifact } from "../artifact/artifact.ts";
import {
  compareSeverity,
  Finding,
  FindingOutcome,
  isSerious,
  LEFT_THE_CHANGE,
  MODEL_SOURCE,
  type Place,
  PRIORITY,
  QuotedPlace,
  WaivedFinding,
} from "../artifact/finding.ts";
import { anchorOf, edits } from "../change/anchor.ts";
import { diffLines } from "../change/hunks.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { blocks, type Gate, waives } from "../gate/gate.ts";
import { settingsFor } from "../policy/file-settings.ts";
import { GUARD_REASON, type Suppression } from "../policy/memory.ts";
import type { Policy } from "../policy/policy.ts";
import { riskOf } from "../policy/risk.ts";
import type { Memo, Recheck } from "../reuse/memo.ts";
import { recordOf } from "./candidate.ts";
import type { TrackedPlace } from "./carry.ts";
import { mayHide, suppressionsOf, waiverBy } from "./suppress.ts";
import type { TrackedFinding } from "./tracked.ts";

/** What this review examined. Silence from anything else is no evidence. */
export interface Examination {
  /** Whether the named check ran on that file. */
  checked(source: string, path: string): boolean;
  /** A model has reviewed every file that it may read. */
  wholeChange: boolean;
}

interface TeamChoices {
  policy: Policy;
  gate: Gate;
  suppressions: readonly Suppression[];
  plainAuthor: string | undefined;
  lastReviewedAt(path: string): string | undefined;
}

export interface Outcomes extends Pick<Artifact, "findings" | "waived" | "earlier" | "candidates"> {
  /** Everything that stands, suppressed or not, so that a finding returns when its suppression goes. */
  standing: Memo["findings"];
}

const NO_EVIDENCE: Recheck = { state: "unsure", reason: "nothing shows that it is fixed" };

function examine({ source }: Finding, place: TrackedPlace, examination: Examination): Recheck {
  if (place.found) return { state: "present", reason: place.found.reason };
  if (source !== MODEL_SOURCE)
    return examination.checked(source, place.path)
      ? { state: "fixed", reason: place.code === "left" ? LEFT_THE_CHANGE : "the check no longer finds it" }
      : { state: "unsure", reason: "its check did not run" };
  // The code may have moved to a file that nobody has read yet.
  if (place.code === "gone" || place.code === "left")
    return examination.wholeChange
      ? { state: "fixed", reason: place.code === "left" ? LEFT_THE_CHANGE : "its file is gone" }
      : NO_EVIDENCE;
  return place.rechecked ?? NO_EVIDENCE;
}

/** A finding is fixed only on evidence for every place, and comes back only on evidence for one. */
function placesLeft({ finding, places, standing }: TrackedFinding, examination: Examination) {
  const examined = places.map((place) => ({ place, ...examine(finding, place, examination) }));
  const left = examined.filter(({ state }) =>
    standing === "fixed" ? state === "present" : state !== "fixed",
  );
  return { left, reason: (left[0] ?? examined[0] ?? NO_EVIDENCE).reason };
}

/** The finding as it stands at these places, with an anchor and a suggestion where they still fit. */
function restated(
  tracked: TrackedFinding,
  first: TrackedPlace,
  others: TrackedPlace[],
  policy: Policy,
  code: MaskedCode,
): Finding {
  const { finding, posted, standing } = tracked;
  const isEscalated = [first, ...others].some(
    (place) => riskOf(policy, code.file(place.path) ?? place).action === "escalate",
  );
  const severity = isEscalated && !isSerious(finding.severity) ? "major" : finding.severity;
  const file = first.evidence && first.code !== "gone" ? code.file(first.path) : undefined;
  const anchor = file && anchorOf(file, first);
  const isExact =
    first.side === "new" && anchor?.start.newLine === first.line && anchor.end.newLine === first.endLine;
  const isAsTold = first.code === "intact" && first.evidence === finding.evidence;
  const replacement = first.found ? first.found.replacement : isAsTold ? finding.replacement : undefined;
  return Finding.parse({
    ...finding,
    ...QuotedPlace.parse(first),
    added: first.added,
    otherPlaces: others,
    severity,
    priority: PRIORITY[severity],
    anchor,
    replacement: isExact ? replacement : undefined,
    state: standing === "fixed" ? "returned" : posted ? "open" : "new",
    late: finding.late && !isSerious(severity),
  });
}

/** Whether the review of `commit` already had these lines before it. */
async function wasSeenAt(commit: string | undefined, place: Place, code: MaskedCode): Promise<boolean> {
  const { path } = place;
  const then = commit && (await code.versionsAt(commit, [path])).get(path);
  if (!then) return false;
  return place.side === "new"
    ? !edits(diffLines(then, code.unmaskedLines(path)), place)
    : edits(diffLines(code.unmaskedLines(path, "old"), then), place);
}

/** What the review says of each finding: whether it stands, is fixed, or is hidden by the team's choice. */
export async function decideOutcomes(
  all: readonly TrackedFinding[],
  examination: Examination,
  { policy, gate, suppressions, plainAuthor, lastReviewedAt }: TeamChoices,
  code: MaskedCode,
): Promise<Outcomes> {
  const outcomes: Outcomes = { findings: [], waived: [], earlier: [], candidates: [], standing: [] };
  const commit = code.change.head;
  for (const tracked of all) {
    const { posted, standing, places } = tracked;
    const conclude = (outcome: FindingOutcome["outcome"], reason: string, now?: Finding) => {
      const [first, ...otherPlaces] = places;
      const carried = places.every((place) => place.code === "intact") && { ...first, otherPlaces, commit };
      // An unposted finding's thread may have been posted while this review ran. It must resolve, unannounced.
      const before = posted ? { ...posted, standing } : { ...tracked.finding, commit, standing: "fixed" };
      const entry = { ...before, ...(now ? { ...now, commit } : carried), outcome, reason };
      if (posted || outcome === "fixed") outcomes.earlier.push(FindingOutcome.parse(entry));
    };
    if (standing === "dismissed") continue;
    const { left, reason } = placesLeft(tracked, examination);
    if (standing === "settled") {
      // People also resolve a thread because they have fixed it, and that waives nothing.
      const isMended = left.length === 0 && places.every((place) => place.code !== "intact");
      conclude("settled", isMended ? reason : "a member settled it");
      if (posted?.waiver && !isMended) outcomes.waived.push(WaivedFinding.parse(outcomes.earlier.at(-1)));
      continue;
    }
    const [first, ...others] = left.map(({ place }) => place);
    if (!first) {
      conclude("fixed", reason);
      continue;
    }
    const finding = restated(tracked, first, others, policy, code);
    // Doubt keeps a finding standing, but is no ground to start a thread on code that has since been rewritten.
    if (!posted && first.code !== "intact" && left[0]?.state !== "present") finding.anchor = undefined;
    const record = (outcome: "kept" | "dropped" | "suppressed", why: string) =>
      outcomes.candidates.push(recordOf(finding, outcome, why, finding.fingerprint));
    const isSlight = standing === "new" && finding.source === MODEL_SOURCE && !isSerious(finding.severity);
    const isBlocking = blocks(gate, finding);
    if (isSlight && !isBlocking && settingsFor(policy, finding.path).severity === "relaxed") {
      record("dropped", "review.severity is relaxed, which reports only P1 and P2");
      continue;
    }
    finding.late ||=
      isSlight && !isBlocking && (await wasSeenAt(lastReviewedAt(finding.path), finding, code));

    const naming = suppressionsOf(finding, tracked.dismissedAs, suppressions, code);
    const hiding = naming.filter((suppression) => mayHide(suppression, finding));
    const valid = hiding.find((suppression) => waives(gate, waiverBy(suppression, plainAuthor), finding));
    outcomes.standing.push({ finding, dismissedAs: tracked.dismissedAs });
    if (valid) {
      const why = `${valid.feedbackType} (${valid.id})`;
      record("suppressed", why);
      conclude("suppressed", why, finding);
      outcomes.waived.push(WaivedFinding.parse({ ...finding, waiver: waiverBy(valid, plainAuthor) }));
    } else {
      record("kept", naming.length > hiding.length ? GUARD_REASON : reason);
      conclude(standing === "fixed" ? "returned" : "open", reason, finding);
      outcomes.findings.push({
        ...finding,
        waiver: finding.waiver ?? (hiding[0] && waiverBy(hiding[0], plainAuthor)),
      });
    }
  }
  outcomes.findings.sort(
    (a, b) =>
      compareSeverity(a.severity, b.severity) || a.path.localeCompare(b.path, "en") || a.line - b.line,
  );
  return outcomes;
}
