import type { Artifact, Coverage } from "../artifact/artifact.ts";
import { isAtLeast } from "../artifact/finding.ts";
import { errorsIn } from "../artifact/rules.ts";

type Status = Pick<Artifact, "status" | "statusReason">;

/** `unreviewed` are the files that a model should have reviewed and did not. */
export function statusOf(
  coverage: readonly Coverage[],
  unreviewed: readonly Coverage[],
  checksOnly: string | undefined,
): Status {
  if (coverage.length === 0) return { status: "skipped", statusReason: "no changes" };
  if (checksOnly) return { status: "checks-only", statusReason: checksOnly };
  const [first] = unreviewed;
  if (!first) return { status: "complete" };
  const some = coverage.some(({ state }) => state === "reviewed" || state === "reused");
  return { status: some ? "partial" : "inconclusive", statusReason: first.reason };
}

/** `clear` and `CONVERGED` need a complete review under a valid policy. */
export function verdictOf({
  status,
  findings,
  policy,
}: Pick<Artifact, "status" | "findings" | "policy">): Pick<Artifact, "verdict" | "suggestedLoopSignal"> {
  if (policy.risks.some(({ action }) => action === "require_human_review")) {
    return { verdict: "human-review-required", suggestedLoopSignal: "ESCALATE_HUMAN" };
  }
  const blocking = findings.filter(
    ({ severity }) => isAtLeast(severity, "major") || isAtLeast(severity, policy.failOn ?? "major"),
  );
  if (blocking.length > 0) {
    const oscillates = blocking.some(({ state }) => state === "returned");
    return {
      verdict: "changes-needed",
      suggestedLoopSignal: oscillates ? "STOP_OSCILLATED" : "REVISE_REQUIRED",
    };
  }
  if (status !== "complete" || errorsIn(policy.problems).length > 0) {
    return { verdict: "incomplete", suggestedLoopSignal: "NO_SIGNAL" };
  }
  return { verdict: "clear", suggestedLoopSignal: "CONVERGED" };
}
