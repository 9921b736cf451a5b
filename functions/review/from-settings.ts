import type { PolicyLimits } from "@riffle/engine/policy/limits";
import { createModels } from "@riffle/models/create";
import { modelSettings } from "@riffle/runtime/settings/models";
import { type Environment, parseSettings } from "@riffle/runtime/settings/parse";
import { ReviewSettings } from "@riffle/runtime/settings/table";
import type { ReviewDependencies } from "./dependencies.ts";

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
