import type { CandidateRecord } from "../artifact/artifact.ts";
import type { Finding } from "../artifact/finding.ts";

type Told = Omit<
  Finding,
  "fingerprint" | "otherPlaces" | "priority" | "anchor" | "state" | "late" | "waiver"
>;

/** A claim or a check's result at one place, before it is known whether it is new. */
export interface Candidate extends Told {
  /** The call or check that raised it. One call does not report one defect twice. */
  origin: string;
  /** The verifier's word: the fingerprint of the finding that it repeats. */
  sameAs?: string | undefined;
  /** The verifier's word: candidates with the same value are one defect. */
  group?: string | undefined;
  /** The verifier's word: it is none of the findings with these fingerprints, and no candidate of these groups. */
  differsFrom?: readonly string[] | undefined;
  /** Why it was kept. */
  reason: string;
}

export function recordOf(
  candidate: Pick<CandidateRecord, "path" | "line" | "title" | "severity" | "category" | "reviewers">,
  outcome: CandidateRecord["outcome"],
  reason: string,
  fingerprint?: string,
): CandidateRecord {
  const { path, line, title, severity, category, reviewers } = candidate;
  return { path, line, title, severity, category, reviewers, fingerprint, outcome, reason };
}
