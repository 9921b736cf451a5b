import { totalTokens } from "@riffle/engine/artifact/rules";
import { timeOf } from "./figures.ts";
import type { StoredReview } from "./stored.ts";

/** The little that the totals need, so that thousands of artifacts need not stay in memory. */
export function factsOf({ repository, number, artifact }: StoredReview) {
  const { createdAt, status, usage, findings, earlier } = artifact;
  return {
    repository,
    number,
    status,
    time: Date.parse(createdAt),
    milliseconds: timeOf(usage),
    tokens: totalTokens(usage),
    dollars: usage.dollars,
    findings: findings.map(({ fingerprint, priority, category, skill }) => ({
      fingerprint,
      priority,
      category,
      skill,
    })),
    earlier: earlier.map(({ fingerprint, outcome }) => ({ fingerprint, outcome })),
  };
}
export type ReviewFacts = ReturnType<typeof factsOf>;
