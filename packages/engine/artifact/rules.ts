import type { Artifact, Usage } from "./artifact.ts";
import type { Finding } from "./finding.ts";
import type { PolicyProblem } from "./plan.ts";

export function errorsIn(problems: readonly PolicyProblem[]): PolicyProblem[] {
  return problems.filter(({ level }) => level === "error");
}

/** A model was to review the change, and did not get through it. */
export function isUnfinished(status: Artifact["status"]): boolean {
  return status === "partial" || status === "inconclusive";
}

/** The commit that holds a side's lines. */
export function commitOf(side: Finding["side"] | undefined, change: { base: string; head: string }): string {
  return side === "old" ? change.base : change.head;
}

export function totalTokens(usage: Pick<Usage, "inputTokens" | "outputTokens">): number {
  return usage.inputTokens + usage.outputTokens;
}
