import type { Artifact } from "@riffle/engine/artifact/artifact";
import type { Severity } from "@riffle/engine/artifact/finding";
import { PermanentError } from "@riffle/engine/errors";
import type { Policy } from "@riffle/engine/policy/policy";
import type { ReviewPorts, ReviewRequest } from "@riffle/engine/review-request";
import { newRunId } from "@riffle/runtime/records/artifacts";
import { localEnvironment } from "@riffle/runtime/settings/local-file";
import { modelSettings, pricesOf } from "@riffle/runtime/settings/models";
import { type Environment, parseSettings } from "@riffle/runtime/settings/parse";
import { BudgetSettings } from "@riffle/runtime/settings/table";
import { remark } from "../output/print.ts";
import { DRY_RUN } from "../report/data/facts.ts";
import { readUserConfig } from "../user-config.ts";
import type { Selection } from "./options.ts";

export interface Invocation extends Selection, Pick<ReviewPorts, "onProgress" | "onPrompt" | "signal"> {
  dryRun?: boolean | undefined;
  afresh?: boolean | undefined;
  post?: boolean | undefined;
  failOn?: Severity | undefined;
  automatic?: boolean | undefined;
  /** Sees the change and the policy before any model does, and may throw to stop the review. */
  approve?: ((subject: { base: string; head: string; policy: Policy }) => void) | undefined;
}

export interface Reviewed {
  artifact: Artifact;
  /** Files whose staged content the review did not see. */
  stagedApart?: string[] | undefined;
  /** The branch that Riffle chose to compare with, when the user named none. */
  guessedBase?: string | undefined;
  /** Work that the result need not wait for. Resolves to a line for the user, if there is anything to say. */
  afterwards(): Promise<string | undefined>;
}

export function policyTiers({ reviewers }: Selection) {
  return { defaults: readUserConfig(process.env), overrides: reviewers && { review: { reviewers } } };
}

/** A dry run needs no model. With one, its estimate leaves out what that model has already read. */
function modelIfUsable(environment: Environment) {
  try {
    return modelSettings(environment);
  } catch (error) {
    if (!(error instanceof PermanentError)) throw error;
    remark(`a real review would not start. ${error.message}`);
  }
}

/** What a review of local work and a review of a URL take from the settings and the options. */
export async function startSession(invocation: Invocation) {
  const { dryRun, afresh, phase, skillSet, context, dependency, only, onProgress, onPrompt, signal } =
    invocation;
  const environment = await localEnvironment(process.env);
  const budgets = parseSettings(BudgetSettings, environment);
  const prices = dryRun ? pricesOf(environment) : undefined;
  const settings = (dryRun ? modelIfUsable : modelSettings)(environment);
  const runId = newRunId(Date.now());
  const request = {
    runId,
    tokenBudget: budgets.RIFFLE_REVIEW_TOKENS,
    checksOnly: dryRun ? DRY_RUN : settings ? undefined : "no model is configured: set RIFFLE_MODEL",
    rehearse: dryRun,
    prices,
    only,
    focus: invocation.focus,
    afresh: afresh ? runId : undefined,
    skills: { phase, skillSet, context, dependencies: dependency },
  } satisfies Partial<ReviewRequest>;

  return { environment, budgets, settings, request, ports: { onProgress, onPrompt, signal } };
}

/** The team's policy wants no review of this change. No fault, and no artifact. */
export class NoReview extends Error {}

/** The review is still to come, and a gate or `--fail-on` must not pass without it. */
export class Unreviewed extends NoReview {}
