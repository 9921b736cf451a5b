import type { Config } from "./config.ts";

/** What the operator of a server allows a repository's files to choose. */
export interface PolicyLimits {
  /** Absent: none. `*`: any. */
  providers?: readonly string[] | undefined;
  modelNames?: readonly string[] | undefined;
  /** Output tokens for one answer. */
  maxTokens?: number | undefined;
  tokensPerReview?: number | undefined;
  allowRedactionOff?: boolean | undefined;
  outsiders?: Config["review"]["outsiders"] | undefined;
}

const allows = (names: readonly string[] = [], name = "") => names.includes("*") || names.includes(name);

/** Why each of these keys may not take the repository's value. `inherited` is the configuration below it. */
export function refusals(
  asked: Config,
  inherited: Config,
  limits: PolicyLimits | undefined,
): Map<string, string> {
  const refused = new Map<string, string>();
  const ceiling = Math.min(limits?.tokensPerReview ?? Infinity, inherited.budget.tokensPerReview ?? Infinity);
  if ((asked.budget.tokensPerReview ?? 0) > ceiling) {
    refused.set("budget.tokensPerReview", `a repository can only lower the budget of ${ceiling} tokens`);
  }
  if (!limits) return refused;
  const { provider, modelName, maxTokens = 0 } = asked.model;
  if (!allows(limits.providers, provider))
    refused.set("model.provider", "the operator does not allow this provider");
  if (!allows(limits.modelNames, modelName))
    refused.set("model.modelName", "the operator does not allow this model");
  if (maxTokens > (limits.maxTokens ?? Infinity)) {
    refused.set("model.maxTokens", `the operator allows ${limits.maxTokens} at most`);
  }
  if (!asked.security.redact.enabled && !limits.allowRedactionOff) {
    refused.set("security.redact.enabled", "the operator does not allow redaction to be turned off");
  }
  if (asked.review.outsiders === "review" && inherited.review.outsiders === "wait") {
    refused.set("review.outsiders", "a repository can only be stricter than the operator");
  }
  return refused;
}
