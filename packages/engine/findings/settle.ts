import type { CandidateRecord } from "../artifact/artifact.ts";
import { compareSeverity, Finding, type FindingOutcome, isAtLeast, PRIORITY } from "../artifact/finding.ts";
import { anchorOf } from "../change/anchor.ts";
import { GUARD_REASON, hides, type Suppression } from "../policy/memory.ts";
import type { Policy } from "../policy/policy.ts";
import { riskOf } from "../policy/risk.ts";
import type { Repository } from "../ports/repository.ts";
import { type Candidate, MODEL_SOURCE, recordOf } from "./candidate.ts";
import type { Carried } from "./carry.ts";
import type { MaskedCode } from "./code.ts";
import { type Identified, identify } from "./identify.ts";
import { markLate } from "./late.ts";
import { mergeCandidates } from "./merge.ts";
import type { Examination } from "./outcome.ts";
import { suppressionsOf } from "./suppress.ts";

export interface Settled {
  findings: Finding[];
  /** Remembered, so that they return when their suppression goes. */
  hidden: { finding: Finding; dismissedAs: string }[];
  earlier: FindingOutcome[];
  records: CandidateRecord[];
}

interface Settling {
  candidates: readonly Candidate[];
  carried: readonly Carried[];
  examination: Examination;
  suppressions: readonly Suppression[];
  lastReviewedAt(path: string): string | undefined;
  policy: Policy;
  code: MaskedCode;
  repository: Repository;
}

function escalated(finding: Identified, { policy, code }: Settling): Identified {
  const { action } = riskOf(policy, code.file(finding.path) ?? { path: finding.path, oldPath: finding.path });
  return action === "escalate" && !isAtLeast(finding.severity, "major")
    ? { ...finding, severity: "major" }
    : finding;
}

function toFinding(finding: Identified, code: MaskedCode): Finding {
  const file = code.file(finding.path);
  const anchor = file && anchorOf(file, finding);
  const exact =
    finding.side === "new" &&
    anchor?.start.newLine === finding.line &&
    anchor.end.newLine === finding.endLine;
  const replacement = exact ? finding.replacement : undefined;
  return Finding.parse({ ...finding, priority: PRIORITY[finding.severity], anchor, replacement });
}

/** From candidates and earlier findings to what the review says: merge, identify, escalate, suppress. */
export async function settleFindings(settling: Settling): Promise<Settled> {
  const { policy, code } = settling;
  const { merged, records: mergedAway } = mergeCandidates(settling.candidates);
  const { standing, outcomes, records } = identify(merged, settling.carried, settling.examination, code);
  const weighed = standing.map((finding) => escalated(finding, settling));
  const settled: Settled = {
    findings: [],
    hidden: [],
    earlier: outcomes,
    records: [...mergedAway, ...records],
  };

  for (const finding of await markLate(weighed, settling.lastReviewedAt, code, settling.repository)) {
    const record = (outcome: CandidateRecord["outcome"], reason: string) =>
      settled.records.push(recordOf(finding, outcome, reason, finding.fingerprint));
    const naming = suppressionsOf(finding, settling.suppressions, code);
    const hiding = naming.find(({ feedbackType }) => hides(feedbackType, finding.severity));
    const isSlight =
      finding.fresh && finding.source === MODEL_SOURCE && !isAtLeast(finding.severity, "major");
    if (hiding) {
      const reason = `${hiding.feedbackType} (${hiding.id})`;
      record("suppressed", reason);
      settled.hidden.push({ finding: toFinding(finding, code), dismissedAs: hiding.fingerprint });
      settled.earlier = settled.earlier.map((outcome) =>
        outcome.fingerprint === finding.fingerprint ? { ...outcome, outcome: "suppressed", reason } : outcome,
      );
    } else if (isSlight && policy.config.review.severity === "relaxed") {
      record("dropped", "review.severity is relaxed, which reports only P1 and P2");
    } else {
      record("kept", naming.length > 0 ? GUARD_REASON : finding.reason);
      settled.findings.push(toFinding(finding, code));
    }
  }
  settled.findings.sort(
    (a, b) =>
      compareSeverity(a.severity, b.severity) || a.path.localeCompare(b.path, "en") || a.line - b.line,
  );
  return settled;
}
