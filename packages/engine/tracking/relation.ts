import { type Finding, isAtLeast, isSerious, MODEL_SOURCE } from "../artifact/finding.ts";
import { edits } from "../change/anchor.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { linesApart, squeeze } from "../code/quote.ts";
import { blocks, type Gate } from "../gate/gate.ts";
import { hasMask } from "../redaction/secrets.ts";
import { SAME_TITLE, similarity } from "../text/similarity.ts";
import type { Candidate } from "./candidate.ts";
import { hiddenBy, type TrackedPlace } from "./carry.ts";
import type { TrackedFinding } from "./tracked.ts";

export interface Matching {
  code: MaskedCode;
  gate: Gate;
}

interface Joining extends Matching {
  /** The candidate stands on the lines of some earlier finding, so it is no misquote of one nearby. */
  isOnKnownLines: boolean;
}

type Titled = { title: string };

const NEARBY_LINES = 3;

export const isFromCheck = ({ source }: { source: string }) => source !== MODEL_SOURCE;

export const hasLikeTitle = (a: Titled, b: Titled) => similarity(a.title, b.title) >= SAME_TITLE;

/** Where either has no lines, the same file and title stand in for them. */
export function sharesLines(candidate: Candidate, place: TrackedPlace): boolean {
  if (place.code === "gone" || place.code === "left") return false;
  if (candidate.evidence && place.evidence) return linesApart(candidate, place) === 0;
  return candidate.path === place.path && candidate.title === place.title;
}

/** The place's code is unchanged, and the candidate's lines were already there when the place was recorded. */
function isOnOldCode(candidate: Candidate, place: TrackedPlace): boolean {
  return place.code === "intact" && !edits(place.since, candidate);
}

/** A model asked twice may quote a neighbouring line. That counts only once the verifier has said `same`. */
export function isRequote(candidate: Candidate, place: TrackedPlace): boolean {
  const isNearby = candidate.evidence !== "" && linesApart(candidate, place) <= NEARBY_LINES;
  return isNearby && !place.found && isOnOldCode(candidate, place);
}

/** The fingerprint's own parts are compared at the carried place, since a push can renumber equal quotes. */
function hasEqualFingerprint(candidate: Candidate, { finding, places }: TrackedFinding): boolean {
  const hasSameQuote = (place: TrackedPlace) =>
    sharesLines(candidate, place) && squeeze(place.evidence) === squeeze(candidate.evidence);
  return candidate.category === finding.category && places.some(hasSameQuote);
}

/** Only the verifier or an equal fingerprint makes a candidate the `same` as a finding. */
function relationOf(candidate: Candidate, tracked: TrackedFinding): "same" | "different" | "unjudged" {
  const { finding, places } = tracked;
  const { sameAs, group, differsFrom = [], origin, title, source } = candidate;
  /** The candidates of this review that have already joined the finding. */
  const peers = places.flatMap(({ found }) => found ?? []);
  const verifierSaidSame =
    sameAs === finding.fingerprint || (group && peers.some((peer) => peer.group === group));
  if (verifierSaidSame) return "same";

  // A check reports each defect once, and never repeats another check.
  const isAnotherChecks = isFromCheck(finding) && finding.source !== source;
  if (isFromCheck(candidate) && (isAnotherChecks || peers.length > 0)) return "different";

  const isEqual = hasEqualFingerprint(candidate, tracked);
  if (isEqual && places.some((place) => place.title === title)) return "same";
  const verifierSaidDifferent =
    differsFrom.includes(finding.fingerprint) || peers.some((peer) => differsFrom.includes(peer.group ?? ""));
  const finderListedBoth = peers.some((peer) => peer.origin === origin && !hasLikeTitle(peer, candidate));
  if (verifierSaidDifferent || finderListedBoth) return "different";
  return isEqual ? "same" : "unjudged";
}

/** Whether a member's decision about one place holds for a candidate that is no graver. */
function coversPlace(candidate: Candidate, place: TrackedPlace, isSame: boolean, joining: Joining): boolean {
  const isShared = sharesLines(candidate, place);
  const isOldCode = isOnOldCode(candidate, place);

  // Two secrets look alike once masked, so unless the line is known to be unchanged, what they hide is compared.
  const isKnownSecret = isOldCode && place.hidden !== undefined;
  if (isShared && hasMask(place.evidence) && !isKnownSecret)
    return place.hidden === hiddenBy(candidate, joining.code.unmaskedLines(candidate.path, candidate.side));

  if (!isSame) {
    // A check has no verifier, but its title names its subject.
    const namesSameSubject = isFromCheck(candidate) && candidate.title === place.title;
    return isShared && (isOldCode || namesSameSubject);
  }

  // Rewritten lines can hold a new defect, so the verifier's word alone does not carry a waiver to them.
  if (!place.evidence) {
    const isUnchanged = candidate.evidence ? isOldCode : place.since.length === 0;
    const isMeant = hasLikeTitle(place, candidate) || (isUnchanged && !joining.isOnKnownLines);
    return candidate.path === place.path && isMeant;
  }
  if (place.code === "edited") return isShared && hasLikeTitle(place, candidate);
  if (isShared) return true;

  // A neighbouring line is no requote if it has a finding of its own, or the decided lines are reported too.
  const isReportedToo = place.found !== undefined && sharesLines(place.found, place);
  return !joining.isOnKnownLines && !isReportedToo && isRequote(candidate, { ...place, found: undefined });
}

/** A decision covers the finding that the member saw: nothing graver, no other secret, no code written since. */
function isDecided(
  candidate: Candidate,
  { finding, places }: TrackedFinding,
  isSame: boolean,
  joining: Joining,
): boolean {
  /** One point for being a P1 or P2, and one for failing the gate where the candidate stands. */
  const stakesOf = ({ severity }: Candidate | Finding) =>
    Number(isSerious(severity)) + Number(blocks(joining.gate, { ...candidate, severity, otherPlaces: [] }));
  if (isSame && stakesOf(candidate) === 0) return true;
  const isGraver = isSame
    ? stakesOf(candidate) > stakesOf(finding)
    : !isAtLeast(finding.severity, candidate.severity);
  return !isGraver && places.some((place) => coversPlace(candidate, place, isSame, joining));
}

/** Whether the candidate may be counted as this finding, rather than shown as one of its own. */
export function mayJoin(candidate: Candidate, tracked: TrackedFinding, joining: Joining): boolean {
  const { finding, places, standing } = tracked;
  const relation = relationOf(candidate, tracked);
  if (relation === "different") return false;
  if (relation === "unjudged" && candidate.category !== finding.category) return false;
  // A waiver that does not lift the gate may yet be confirmed, and then covers only what it was about.
  if (standing === "settled" || standing === "dismissed" || finding.waiver)
    return isDecided(candidate, tracked, relation === "same", joining);

  const shared = places.find((place) => sharesLines(candidate, place));
  const isNoGraver = isAtLeast(finding.severity, candidate.severity);
  // A check alone decides its finding's fate, so a model's may join only one that already says as much.
  if (isFromCheck(finding) && !isFromCheck(candidate)) return Boolean(shared?.found) && isNoGraver;
  // A graver defect elsewhere would vanish behind the old comment's words.
  if (relation === "same") return Boolean(shared) || isNoGraver || standing === "new";
  if (!shared) return false;
  // What a model finds wrong on lines that were rewritten and found fixed is something else.
  const wasFixed = standing === "fixed" || shared.rechecked?.state === "fixed";
  return isFromCheck(candidate) || !(wasFixed && shared.code === "edited");
}
