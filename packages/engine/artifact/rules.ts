import { inputCost, type TokenUsage } from "../ports/model.ts";
import type { Artifact } from "./artifact.ts";
import type { PolicyProblem } from "./plan.ts";

export function errorsIn(problems: readonly PolicyProblem[]): PolicyProblem[] {
  return problems.filter(({ level }) => level === "error");
}

/** A model was to review the change, and did not get through it. */
export function isUnfinished(status: Artifact["status"]): boolean {
  return status === "partial" || status === "inconclusive";
}

/** Tokens as they are billed: one that a provider read from its cache counts a tenth, and one that it wrote 1.25. */
export function billedTokens(usage: TokenUsage): number {
  return Math.round(inputCost(usage)) + usage.outputTokens;
}
