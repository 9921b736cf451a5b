import type { CandidateRecord } from "../artifact/artifact.ts";
import type { Finding } from "../artifact/finding.ts";

export const MODEL_SOURCE = "model";

/** A finding whose lines are known, before it is merged and given an identity. */
export interface Candidate extends Omit<Finding, "fingerprint" | "priority" | "anchor" | "state" | "late"> {
  /** The call or check that raised it. One call does not report one defect twice. */
  origin: string;
  /** Candidates that share this value are one defect. It is a fingerprint when that defect is already known. */
  sameAs?: string | undefined;
  /** The verifier saw the other findings on these lines and holds this one to be a different defect. */
  distinct?: boolean | undefined;
  /** Why it was kept. */
  reason: string;
}

export function recordOf(
  candidate: Pick<Candidate, "path" | "line" | "title" | "severity" | "category" | "reviewers">,
  outcome: CandidateRecord["outcome"],
  reason: string,
  fingerprint?: string,
): CandidateRecord {
  const { path, line, title, severity, category, reviewers } = candidate;
  return { path, line, title, severity, category, reviewers, fingerprint, outcome, reason };
}
