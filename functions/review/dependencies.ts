import type { PolicyLimits } from "@riffle/engine/policy/limits";
import type { ConfigTiers } from "@riffle/engine/policy/resolve-config";
import type { Models } from "@riffle/engine/ports/model";
import { createModels, type ModelOverrides } from "@riffle/models/create";
import type { Forges } from "@riffle/platforms/forge";
import type { Clock } from "@riffle/runtime/clock";
import type { Queue } from "@riffle/runtime/queue/queue";
import { modelSettings } from "@riffle/runtime/settings/models";
import { type Environment, parseSettings } from "@riffle/runtime/settings/parse";
import type { PolicyAddress } from "@riffle/runtime/settings/policy-address";
import { type BudgetSettings, ReviewSettings } from "@riffle/runtime/settings/table";
import type { Store } from "@riffle/runtime/store/store";

export interface ReviewDependencies {
  forges: Forges;
  /** The operator's models, as far as a repository's `model` keys may vary them. Nothing when none is set. */
  modelsFor(overrides: ModelOverrides): Models | undefined;
  store: Store;
  reviewQueue: Queue;
  publishQueue: Queue;
  budgets: BudgetSettings;
  policy: Pick<ConfigTiers, "defaults" | "limits"> & { centralAddress?: PolicyAddress | undefined };
  /** The operator's groups of repositories that use one another's code. */
  related: string[][];
  clock: Clock;
}

/** The dependencies that follow from the operator's settings, the same in Lambda and in `riffle serve`. */
export function fromSettings(
  environment: Environment,
): Pick<ReviewDependencies, "budgets" | "policy" | "modelsFor" | "related"> {
  const settings = parseSettings(ReviewSettings, environment);
  const model = modelSettings(environment);
  const limits: PolicyLimits = {
    providers: model && [model.provider, model.provider.replace("-responses", "")],
    modelNames: model && [model.name, ...(model.allowedNames ?? [])],
    maxTokens: model?.maxTokens,
    tokensPerReview: settings.RIFFLE_REVIEW_TOKENS,
    allowRedactionOff: settings.RIFFLE_ALLOW_REDACTION_OFF,
    outsiders: settings.RIFFLE_OUTSIDERS,
  };
  const text = settings.RIFFLE_DEFAULT_CONFIG;
  return {
    budgets: settings,
    related: settings.RIFFLE_RELATED_REPOSITORIES ?? [],
    policy: {
      limits,
      centralAddress: settings.RIFFLE_POLICY_REPOSITORY,
      defaults: text === undefined ? undefined : { name: "RIFFLE_DEFAULT_CONFIG", text },
    },
    modelsFor: (overrides) => model && createModels(model, overrides),
  };
}
