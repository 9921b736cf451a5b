import type { CandidateRecord } from "../artifact/artifact.ts";
import {
  compareSeverity,
  Finding,
  isAtLeast,
  isSerious,
  PRIORITY,
  QuotedPlace,
} from "../artifact/finding.ts";
import { similarity } from "../text/similarity.ts";
import { type Candidate, recordOf } from "./candidate.ts";
import type { TrackedPlace } from "./carry.ts";
import { claimFingerprint } from "./fingerprint.ts";
import { hasLikeTitle, isFromCheck, isRequote, type Matching, mayJoin, sharesLines } from "./relation.ts";
import type { TrackedFinding } from "./tracked.ts";

/** Above any score that a shared line and an equal title can earn. */
const NAMED_BY_VERIFIER = 3;

/** Of two findings on one line, a candidate takes the one that it is most like. */
function likeness(candidate: Candidate, { finding, places }: TrackedFinding): number {
  if (candidate.sameAs === finding.fingerprint) return NAMED_BY_VERIFIER;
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

/** Whether the file alone may tie the candidate to the place. Two serious claims never share one that way. */
function isFreeInSameFile(candidate: Candidate, { path, found }: TrackedPlace): boolean {
  return (
    path === candidate.path && (!found || !isSerious(candidate.severity) || hasLikeTitle(found, candidate))
  );
}

/** The place that the candidate stands on: by its lines, or by its file where the place has no lines. */
function placeUnder(candidate: Candidate, { places }: TrackedFinding): TrackedPlace | undefined {
  return places.find(
    (place) => sharesLines(candidate, place) || (!place.evidence && isFreeInSameFile(candidate, place)),
  );
}

/** The unchanged place that a candidate means, although it quotes a neighbouring line or none at all. */
function placeMeant(
  candidate: Candidate,
  { places }: TrackedFinding,
  under: TrackedPlace | undefined,
): TrackedPlace | undefined {
  if (under) return !candidate.evidence && under.code === "intact" ? under : undefined;
  if (candidate.evidence) return places.find((place) => isRequote(candidate, place));
  return places.find((place) => place.code === "intact" && isFreeInSameFile(candidate, place));
}

/** Notes that the defect is still at `at`, and leaves the finding's words and lines as they are. */
function confirmed(
  tracked: TrackedFinding,
  candidate: Candidate,
  at: TrackedPlace | undefined,
): TrackedFinding {
  const confirm = (place: TrackedPlace) =>
    place === at ? { ...place, found: { ...candidate, replacement: undefined } } : place;
  const [first, ...others] = tracked.places;
  return { ...tracked, places: [confirm(first), ...others.map(confirm)] };
}

/** One mistake can have several consequences on the same lines. A comment that is yet to be posted names each. */
function impactWith(
  candidate: Candidate,
  { finding, standing }: TrackedFinding,
  place: TrackedPlace | undefined,
): string {
  const isAnother = standing === "new" && place?.found && !hasLikeTitle(place, candidate);
  if (!isAnother || !finding.impact) return finding.impact || candidate.impact;
  return `${finding.impact} Also: ${candidate.title.replace(/\.?$/, ".")}`;
}

/** A finding keeps the words of its thread, so that a model's rewording changes nothing, unless it got worse. */
function joined(tracked: TrackedFinding, candidate: Candidate): TrackedFinding {
  const { finding, places, standing } = tracked;
  const isGraver = !isAtLeast(finding.severity, candidate.severity);
  const under = placeUnder(candidate, tracked);
  const meant = isGraver ? undefined : placeMeant(candidate, tracked, under);
  if (meant || finding.waiver || standing === "settled") return confirmed(tracked, candidate, meant ?? under);

  // A check's words are never a mere rewording, so its latest stand.
  const takesOver = candidate.source === finding.source && (isGraver || isFromCheck(finding));
  const words = takesOver
    ? findingOf(candidate, finding.fingerprint)
    : {
        ...finding,
        severity: isGraver ? candidate.severity : finding.severity,
        impact: impactWith(candidate, tracked, under),
        suggestion: finding.suggestion || candidate.suggestion,
      };
  const reviewers = [...new Set([...words.reviewers, ...finding.reviewers, ...candidate.reviewers])];

  const place =
    under && !takesOver ? { ...placeOf(under.found ?? candidate), title: under.title } : placeOf(candidate);
  const others = places.filter((other) => other !== under);
  // The thread stands on the first place.
  const comesFirst = takesOver || under === places[0];
  const [first = place, ...rest] = comesFirst ? [place, ...others] : [...others, place];
  return { ...tracked, finding: { ...words, reviewers }, places: [first, ...rest] };
}

/** Those that most plainly repeat a known finding come first, so that a look-alike cannot take their place. */
function surestFirst(candidates: readonly Candidate[], known: readonly TrackedFinding[]) {
  return candidates
    .map((candidate) => ({
      candidate,
      isOnKnownLines: known.some(({ places }) => places.some((place) => sharesLines(candidate, place))),
      score: Math.max(0, ...known.map((other) => likeness(candidate, other))),
    }))
    .sort(
      (a, b) =>
        Number(b.isOnKnownLines) - Number(a.isOnKnownLines) ||
        b.score - a.score ||
        compareSeverity(a.candidate.severity, b.candidate.severity),
    );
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

  for (const { candidate, isOnKnownLines } of surestFirst(candidates, known)) {
    const joinable = tracked
      .filter((other) => mayJoin(candidate, other, { ...matching, isOnKnownLines }))
      .sort((a, b) => likeness(candidate, b) - likeness(candidate, a));
    const dismissedAs = joinable.find(({ standing }) => standing === "dismissed")?.finding.fingerprint;
    const match = joinable.find(({ standing }) => standing !== "dismissed");
    if (!match) {
      const finding = findingOf(candidate, claimFingerprint(matching.code, candidate, taken));
      tracked.push({ finding, places: [placeOf(candidate)], standing: "new", dismissedAs });
      continue;
    }
    const peer = match.places.find(({ found }) => found);
    if (match.standing === "settled")
      records.push(recordOf(candidate, "dropped", "a member settled it", match.finding.fingerprint));
    else if (peer) records.push(recordOf(candidate, "merged", `same as: ${peer.title}`));
    const next = joined(match, candidate);
    // A dismissal covers a finding only if it covers every place.
    const staysDismissed = next.places.length === match.places.length || dismissedAs === match.dismissedAs;
    tracked[tracked.indexOf(match)] = {
      ...next,
      dismissedAs: staysDismissed ? match.dismissedAs : undefined,
    };
  }
  return { tracked, records };
}
