import type { FindingIdentity } from "../artifact/finding.ts";
import type { Place } from "../change/anchor.ts";
import { type Candidate, MODEL_SOURCE } from "./candidate.ts";
import { linesApart, squeeze } from "./quote.ts";
import { SAME_TITLE, similarity } from "./similarity.ts";

/** A finding that a candidate may repeat. */
export interface Known
  extends Pick<FindingIdentity, "fingerprint" | "title" | "category" | "source" | "evidence"> {
  place: Place | undefined;
  /** Its code was rewritten and a re-check found it fixed: what is wrong on those lines now is something else. */
  superseded?: boolean | undefined;
}

/** A model asked twice may quote a neighbouring line. */
const NEARBY_LINES = 3;

/** Above 0 when the candidate may be this finding again; the higher, the surer. */
function likeness(candidate: Candidate, known: Known): number {
  if (candidate.sameAs === known.fingerprint) return 100;
  if (!known.place) return 0;
  const apart = linesApart(candidate, known.place);
  const titles = similarity(candidate.title, known.title);
  const sameCategory = candidate.category === known.category;
  const sameQuote = squeeze(candidate.evidence) === squeeze(known.evidence);
  const score = 1 + 4 * titles + Number(sameQuote) + Number(sameCategory) + 1 / (1 + apart);

  if (candidate.source !== MODEL_SOURCE || known.source !== MODEL_SOURCE) {
    if (candidate.source !== known.source)
      return apart === 0 && sameCategory && !candidate.distinct ? 0.5 : 0;
    // A check's title names its subject, such as the export or the key, so it survives a move within the file.
    return apart === 0 || (titles === 1 && sameQuote && Number.isFinite(apart)) ? score : 0;
  }
  if (apart === 0 && titles >= (candidate.distinct ? 1 : SAME_TITLE)) return score;
  if (candidate.distinct || known.superseded) return 0;
  return apart <= NEARBY_LINES ? score : 0;
}

/** Pairs candidates with known findings, one to one, the surest first: two defects may share a line. */
export function matchCandidates<K extends Known>(
  candidates: readonly Candidate[],
  known: readonly K[],
): Map<Candidate, K> {
  const pairs = candidates
    .flatMap((candidate) =>
      known.map((finding) => ({ candidate, finding, score: likeness(candidate, finding) })),
    )
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  const matches = new Map<Candidate, K>();
  const taken = new Set<K>();
  for (const { candidate, finding } of pairs) {
    if (matches.has(candidate) || taken.has(finding)) continue;
    matches.set(candidate, finding);
    taken.add(finding);
  }
  return matches;
}
