import { costOf, type Prices, type TokenUsage } from "../ports/model.ts";
import type { Artifact, Cost } from "./artifact.ts";
import type { PolicyProblem } from "./plan.ts";

/** Why a file is skipped in a review of a part. */
export const OUTSIDE_PART = "outside --only";

export function errorsIn(problems: readonly PolicyProblem[]): PolicyProblem[] {
  return problems.filter(({ level }) => level === "error");
}

/** A model was to review the change, and did not get through it. */
export function isUnfinished(status: Artifact["status"]): boolean {
  return status === "partial" || status === "inconclusive";
}

/** Tokens as they are billed: one that a provider read from its cache counts a tenth, and one that it wrote 1.25. */
export function billedTokens(usage: TokenUsage): number {
  return Math.round(costOf(usage));
}

/** The cost of these calls, or of as much of them as the budget covers. */
export function billFor(usage: TokenUsage, prices: Prices | undefined, tokenBudget = Infinity): Cost {
  const share = Math.min(1, tokenBudget / (costOf(usage) || 1));
  return { tokens: Math.round(share * costOf(usage)), dollars: prices && share * costOf(usage, prices) };
}
