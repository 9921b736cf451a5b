import type { EarlierFinding } from "./artifact/finding.ts";
import type { ChangeDiff } from "./change/change.ts";
import type { OnProgress } from "./gateway/events.ts";
import type { Policy } from "./policy/policy.ts";
import type { SkillOptions } from "./policy/select-skills.ts";
import type { Allowance } from "./ports/allowance.ts";
import type { Cache } from "./ports/cache.ts";
import type { ModelRequest, Models, Prices } from "./ports/model.ts";
import type { Repository } from "./ports/repository.ts";
import type { Surroundings } from "./ports/surroundings.ts";

export const MAX_FOCUS = 1000;

export interface ReviewRequest {
  /** Names the pull request, merge request or local branch. Results are reused only under the same id. */
  changeId: string;
  runId: string;
  url?: string | undefined;
  diff: ChangeDiff;
  policy: Policy;
  /** The commit whose `.gitattributes` count. By default the merge base. */
  trustedCommit?: string | undefined;
  earlier: readonly EarlierFinding[];
  surroundings?: Surroundings | undefined;
  /** The login of the change's author, unless they are a maintainer. Their own dismissals lift no gate. */
  plainAuthor?: string | undefined;
  /** The operator's ceiling for one review. The policy can only lower it. */
  tokenBudget: number;
  /** Runs only the model-free checks, and gives this as the reason. */
  checksOnly?: string | undefined;
  /** With `checksOnly`: the policy chose them for this change, so they decide its gate. */
  checksSuffice?: boolean | undefined;
  /** With `checksOnly`: retrieve the context, build the prompts and estimate the cost, as a dry run does. */
  rehearse?: boolean | undefined;
  /** For a rehearsal's estimate, where there is no model to tell them. */
  prices?: Prices | undefined;
  /** Globs of the files to review. Such a review reuses what whole ones concluded, and leaves nothing for them. */
  only?: readonly string[] | undefined;
  /** Reuses nothing from reviews that carried another value, or none. A resumed run passes the same one. */
  afresh?: string | undefined;
  /** What the finders should look hardest at. Files that were not read with it are read again. */
  focus?: string | undefined;
  /** Shows the model the diff alone, to measure what context adds. */
  withoutContext?: boolean | undefined;
  /** The head of the last complete review that was published, for when the cache does not know. */
  lastReviewedHead?: string | undefined;
  /** Command-line choices among the skills. */
  skills?: SkillOptions | undefined;
}

export interface ReviewPorts {
  repository: Repository;
  cache: Cache;
  /** Absent when no model is configured. */
  models?: Models | undefined;
  allowance?: Allowance | undefined;
  /** Aborts calls in flight, as at a deadline. */
  signal?: AbortSignal | undefined;
  /** Asked before each model call. A reason, such as a newer commit, ends the calls. */
  stopReason?: (() => Promise<string | undefined>) | undefined;
  onProgress?: OnProgress | undefined;
  /** Receives each redacted prompt, also in a rehearsal. */
  onPrompt?: ((request: ModelRequest) => void) | undefined;
}

export function tokenBudgetOf({
  tokenBudget,
  policy,
}: Pick<ReviewRequest, "tokenBudget" | "policy">): number {
  return Math.min(tokenBudget, policy.config.budget.tokensPerReview ?? tokenBudget);
}
