import type { CandidateRecord } from "../artifact/artifact.ts";
import {
  compareSeverity,
  Finding,
  isAtLeast,
  isSerious,
  MODEL_SOURCE,
  PRIORITY,
  QuotedPlace,
} from "../artifact/finding.ts";
import { edits } from "../change/anchor.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { linesApart, squeeze } from "../code/quote.ts";
import { blocks, type Gate } from "../gate/gate.ts";
import { hasMask } from "../redaction/secrets.ts";
import { SAME_TITLE, similarity } from "../text/similarity.ts";
import { type Candidate, recordOf } from "./candidate.ts";
import { hiddenBy, type TrackedPlace } from "./carry.ts";
import { claimFingerprint } from "./fingerprint.ts";
import type { TrackedFinding } from "./tracked.ts";

interface Matching {
  code: MaskedCode;
  gate: Gate;
}

/** `isInPlace`: the candidate stands on the lines of some earlier finding. */
type Joining = Matching & { isInPlace: boolean };

const NEARBY_LINES = 3;

function sharesLines(candidate: Candidate, place: TrackedPlace): boolean {
  if (place.code === "gone" || place.code === "left") return false;
  if (candidate.evidence && place.evidence) return linesApart(candidate, place) === 0;
  return candidate.path === place.path && candidate.title === place.title;
}

/** A model asked twice may quote a neighbouring line. That counts only once the verifier has said `same`. */
function isRequote(candidate: Candidate, place: TrackedPlace): boolean {
  const wasThere = place.code === "intact" && !place.found && !edits(place.since, candidate);
  return wasThere && candidate.evidence !== "" && linesApart(candidate, place) <= NEARBY_LINES;
}

/** The fingerprint's own parts are compared at the carried place, since a push can renumber equal quotes. */
function hasEqualFingerprint(candidate: Candidate, { finding, places }: TrackedFinding): boolean {
  return (
    candidate.category === finding.category &&
    places.some(
      (place) => sharesLines(candidate, place) && squeeze(place.evidence) === squeeze(candidate.evidence),
    )
  );
}

function relationOf(candidate: Candidate, tracked: TrackedFinding): "same" | "different" | "unjudged" {
  const { finding, places } = tracked;
  const { sameAs, group, differsFrom = [], origin, title, source } = candidate;
  const peers = places.flatMap(({ found }) => found ?? []);
  if (sameAs === finding.fingerprint || (group && peers.some((peer) => peer.group === group))) return "same";
  const isAnotherChecks = finding.source !== MODEL_SOURCE && finding.source !== source;
  if (source !== MODEL_SOURCE && (isAnotherChecks || peers.length > 0)) return "different";
  const isEqual = hasEqualFingerprint(candidate, tracked);
  if (isEqual && places.some((place) => place.title === title)) return "same";
  const isToldApart =
    differsFrom.includes(finding.fingerprint) ||
    peers.some(
      (peer) =>
        differsFrom.includes(peer.group ?? "") ||
        (peer.origin === origin && similarity(peer.title, title) < SAME_TITLE),
    );
  return isToldApart ? "different" : isEqual ? "same" : "unjudged";
}

/** A decision covers the finding that the member saw: nothing graver, no other secret, no code written since. */
function isDecided(
  candidate: Candidate,
  tracked: TrackedFinding,
  isSame: boolean,
  { gate, code, isInPlace }: Joining,
): boolean {
  const { finding, places } = tracked;
  const weightOf = ({ severity }: Candidate | Finding) =>
    Number(isSerious(severity)) + Number(blocks(gate, { ...candidate, severity, otherPlaces: [] }));
  if (isSame && weightOf(candidate) === 0) return true;
  if (isSame ? weightOf(candidate) > weightOf(finding) : !isAtLeast(finding.severity, candidate.severity))
    return false;
  return places.some((place) => {
    const isShared = sharesLines(candidate, place);
    const wasThere = place.code === "intact" && !edits(place.since, candidate);
    if (isShared && hasMask(place.evidence) && !(wasThere && place.hidden !== undefined))
      return place.hidden === hiddenBy(candidate, code.unmaskedLines(candidate.path, candidate.side));
    // A check has no verifier, and its title names its subject.
    if (!isSame)
      return isShared && (wasThere || (candidate.source !== MODEL_SOURCE && candidate.title === place.title));
    // Rewritten lines can hold a new defect, so the verifier's word alone does not carry a waiver to them.
    const isAlike = similarity(place.title, candidate.title) >= SAME_TITLE;
    const isOldCode = candidate.evidence ? wasThere : place.since.length === 0;
    if (!place.evidence) return candidate.path === place.path && (isAlike || (isOldCode && !isInPlace));
    if (place.code === "edited") return isShared && isAlike;
    // A neighbouring line is no requote if it has a finding of its own, or the decided place is reported too.
    const found = place.found && sharesLines(place.found, place) ? place.found : undefined;
    return isShared || (!isInPlace && isRequote(candidate, { ...place, found }));
  });
}

function mayJoin(candidate: Candidate, tracked: TrackedFinding, matching: Joining): boolean {
  const { finding, places, standing } = tracked;
  const relation = relationOf(candidate, tracked);
  if (relation === "different" || (relation === "unjudged" && candidate.category !== finding.category))
    return false;
  // A waiver that does not lift the gate may yet be confirmed, and then covers only what it was about.
  if (standing === "settled" || standing === "dismissed" || finding.waiver)
    return isDecided(candidate, tracked, relation === "same", matching);
  const shared = places.find((place) => sharesLines(candidate, place));
  const isNoGraver = isAtLeast(finding.severity, candidate.severity);
  // A check alone decides its finding's fate, so a model's may join only one that already says as much.
  if (finding.source !== MODEL_SOURCE && candidate.source === MODEL_SOURCE)
    return Boolean(shared?.found) && isNoGraver;
  // A graver defect elsewhere would vanish behind the old comment's words.
  if (relation === "same") return Boolean(shared) || isNoGraver || standing === "new";
  // What is wrong now on lines that were rewritten and found fixed is something else.
  const wasFixed = standing === "fixed" || shared?.rechecked?.state === "fixed";
  return Boolean(shared) && !(wasFixed && shared?.code === "edited" && candidate.source === MODEL_SOURCE);
}

/** Of two findings on one line, a candidate takes the one that it is most like. */
function likeness(candidate: Candidate, { finding, places }: TrackedFinding): number {
  if (candidate.sameAs === finding.fingerprint) return 3;
  const scores = places
    .filter((place) => sharesLines(candidate, place))
    .map(({ title }) => 1 + similarity(title, candidate.title));
  return Math.max(0, ...scores);
}

const placeOf = (found: Candidate): TrackedPlace => ({
  ...QuotedPlace.parse(found),
  code: "intact",
  since: [],
  found,
});

function findingOf(candidate: Candidate, fingerprint: string): Finding {
  return Finding.parse({
    ...candidate,
    fingerprint,
    priority: PRIORITY[candidate.severity],
    state: "new",
    late: false,
  });
}

/** One mistake can have several consequences on the same lines. A comment that is yet to be posted names each. */
function impactWith(
  candidate: Candidate,
  { finding, standing }: TrackedFinding,
  place?: TrackedPlace,
): string {
  const isAnother =
    standing === "new" && place?.found && similarity(place.title, candidate.title) < SAME_TITLE;
  if (!isAnother || !finding.impact) return finding.impact || candidate.impact;
  return `${finding.impact} Also: ${candidate.title.replace(/\.?$/, ".")}`;
}

/** A finding keeps the words of its thread, so that a model's rewording changes nothing, unless it got worse. */
function joined(tracked: TrackedFinding, candidate: Candidate): TrackedFinding {
  const { finding, places } = tracked;
  // Two serious claims never share a place for want of lines: one would be lost from view.
  const isFree = ({ found }: TrackedPlace) =>
    !found || !isSerious(candidate.severity) || similarity(found.title, candidate.title) >= SAME_TITLE;
  const lacksLines = (place: TrackedPlace) =>
    !place.evidence && place.path === candidate.path && isFree(place);
  const at = places.findIndex((place) => sharesLines(candidate, place) || lacksLines(place));
  const isGraver = !isAtLeast(finding.severity, candidate.severity);
  const isMeant = (place: TrackedPlace) =>
    candidate.evidence
      ? isRequote(candidate, place)
      : place.code === "intact" && place.path === candidate.path && isFree(place);
  const keepsLines = !candidate.evidence && places[at]?.code === "intact";
  const requoted = !isGraver && (keepsLines ? places[at] : at < 0 && places.find(isMeant));
  if (requoted || finding.waiver || tracked.standing === "settled") {
    const confirm = (place: TrackedPlace) =>
      place === (requoted || places[at])
        ? { ...place, found: { ...candidate, replacement: undefined } }
        : place;
    return { ...tracked, places: [confirm(places[0]), ...places.slice(1).map(confirm)] };
  }
  const takesOver = candidate.source === finding.source && (isGraver || finding.source !== MODEL_SOURCE);
  const old = places[at];
  const place =
    old && !takesOver ? { ...placeOf(old.found ?? candidate), title: old.title } : placeOf(candidate);
  const others = places.filter((_, index) => index !== at);
  const words = takesOver
    ? { ...findingOf(candidate, finding.fingerprint), waiver: finding.waiver }
    : {
        ...finding,
        severity: isGraver ? candidate.severity : finding.severity,
        impact: impactWith(candidate, tracked, old),
        suggestion: finding.suggestion || candidate.suggestion,
      };
  const reviewers = [...new Set([...words.reviewers, ...finding.reviewers, ...candidate.reviewers])];
  const [first = place, ...rest] = takesOver || at === 0 ? [place, ...others] : [...others, place];
  return { ...tracked, finding: { ...words, reviewers }, places: [first, ...rest] };
}

/** Each candidate joins the finding that it repeats, falls under a member's decision, or starts a new finding. */
export function matchCandidates(
  candidates: readonly Candidate[],
  known: readonly TrackedFinding[],
  matching: Matching,
): { tracked: TrackedFinding[]; records: CandidateRecord[] } {
  const tracked = [...known];
  const records: CandidateRecord[] = [];
  const taken = new Set(
    known.flatMap(({ standing, finding }) => (standing === "dismissed" ? [] : finding.fingerprint)),
  );
  const surestFirst = candidates
    .map((candidate) => ({
      candidate,
      isInPlace: known.some(({ places }) => places.some((place) => sharesLines(candidate, place))),
      score: Math.max(0, ...known.map((other) => likeness(candidate, other))),
    }))
    .sort(
      (a, b) =>
        Number(b.isInPlace) - Number(a.isInPlace) ||
        b.score - a.score ||
        compareSeverity(a.candidate.severity, b.candidate.severity),
    );

  for (const { candidate, isInPlace } of surestFirst) {
    const joinable = tracked
      .filter((other) => mayJoin(candidate, other, { ...matching, isInPlace }))
      .sort((a, b) => likeness(candidate, b) - likeness(candidate, a));
    const dismissedAs = joinable.find(({ standing }) => standing === "dismissed")?.finding.fingerprint;
    const match = joinable.find(({ standing }) => standing !== "dismissed");
    if (!match) {
      const finding = findingOf(candidate, claimFingerprint(matching.code, candidate, taken));
      tracked.push({ finding, places: [placeOf(candidate)], standing: "new", dismissedAs });
    } else {
      const peer = match.places.find(({ found }) => found);
      if (match.standing === "settled")
        records.push(recordOf(candidate, "dropped", "a member settled it", match.finding.fingerprint));
      else if (peer) records.push(recordOf(candidate, "merged", `same as: ${peer.title}`));
      const next = joined(match, candidate);
      // A dismissal covers a finding only if it covers every place.
      const isDismissed = next.places.length === match.places.length || dismissedAs === match.dismissedAs;
      tracked[tracked.indexOf(match)] = { ...next, dismissedAs: isDismissed ? match.dismissedAs : undefined };
    }
  }
  return { tracked, records };
}
