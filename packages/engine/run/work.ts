import type { Coverage } from "../artifact/artifact.ts";
import type { ChangedFile } from "../change/change.ts";
import type { Carried } from "../findings/carry.ts";
import { type Intent, readIntent } from "../intent/read.ts";
import type { FileResult } from "../plan/memo.ts";
import { planReview, type ReviewPlan } from "../plan/plan.ts";
import { type DueRecheck, dueRechecks } from "../plan/rechecks.ts";
import { reusableResults } from "../plan/reuse.ts";
import { triage } from "../plan/triage.ts";
import { selectGuidance } from "../policy/guidance.ts";
import { isInForce } from "../policy/memory.ts";
import { type Briefing, brief } from "../reviewers/briefing.ts";
import * as instructions from "../reviewers/instructions.ts";
import { digest } from "../text/digest.ts";
import { countTokens } from "../text/tokens.ts";
import type { Run } from "./run.ts";

/** What this review has to do, and what it takes over from the last. */
export interface Work {
  reviewable: ChangedFile[];
  passedOver: Coverage[];
  /** Everything besides a file's patch and context that its result depends on. */
  setup: string;
  reused: Map<string, FileResult>;
  pending: ChangedFile[];
  plan: ReviewPlan;
  rechecks: DueRecheck[];
  briefing: Briefing;
  intent: Intent | undefined;
  lastReviewedAt(path: string): string | undefined;
}

/** The task, the default context and an answer, roughly. */
const TOKENS_PER_CALL = 6000;

function setupOf({ request, ports, policy, startedAt }: Run): string {
  const { diff, skills, withoutContext } = request;
  const decisions = policy.memory.filter(
    (entry) => entry.type !== "suppression" && isInForce(entry, startedAt),
  );
  const models = [ports.models?.main.id, ports.models?.verifier.id];
  return digest(
    policy.digest,
    decisions,
    models,
    instructions,
    diff.title,
    diff.description,
    skills,
    withoutContext,
  );
}

export async function planWork(run: Run, carried: readonly Carried[]): Promise<Work> {
  const { request, code, policy, memo, redactor, tokenBudget } = run;
  const { reviewable, passedOver } = triage(code, policy);
  const intent = readIntent(code.change, redactor.mask);
  const setup = digest(setupOf(run), intent?.report.assumptions, intent?.report.unverified);
  const isAfresh = request.afresh !== undefined && request.afresh !== memo?.afresh;
  const reused = await reusableResults(reviewable, isAfresh ? undefined : memo, setup, code);
  const pending = reviewable.filter(({ path }) => !reused.has(path));
  const paths = pending.map(({ path }) => path);

  const guidance = selectGuidance(policy, code.change, { ...request.skills, paths });
  const briefing = brief(code, policy.config, guidance, intent?.text, redactor.mask);
  const files = run.gateway || request.rehearse ? pending : [];
  const overhead = files.length && countTokens(briefing.system + briefing.overview) + TOKENS_PER_CALL;
  const plan = await planReview({
    files,
    code,
    policy,
    tokenBudget,
    overhead,
    withoutContext: request.withoutContext ?? false,
  });
  const rechecks = run.gateway
    ? dueRechecks({
        carried,
        verdicts: memo?.verdicts ?? {},
        files: reviewable,
        pending: new Set(paths),
        code,
      })
    : [];

  const results = new Map(memo?.files);
  const lastReviewedAt = (path: string) =>
    isAfresh ? undefined : memo ? results.get(path)?.head : request.lastReviewedHead;
  return { reviewable, passedOver, setup, reused, pending, plan, rechecks, briefing, intent, lastReviewedAt };
}
