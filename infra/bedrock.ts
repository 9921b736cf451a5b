import { commaList } from "@riffle/platforms/settings";
import type { Environment } from "@riffle/runtime/settings/parse";
import type { Statement } from "./permissions.ts";

const INVOKE = ["bedrock:InvokeModel", "bedrock:InvokeModelWithResponseStream"];

/** Nothing unless Bedrock is the provider, and then only the models that the settings name. */
export function bedrockPermissions(environment: Environment): Statement[] {
  const { RIFFLE_PROVIDER, RIFFLE_MODEL, RIFFLE_VERIFIER_MODEL, RIFFLE_EMBEDDING_MODEL } = environment;
  if (RIFFLE_PROVIDER !== "bedrock" || !RIFFLE_MODEL) return [];
  const names = [
    RIFFLE_MODEL,
    RIFFLE_VERIFIER_MODEL,
    RIFFLE_EMBEDDING_MODEL,
    environment.RIFFLE_ALLOWED_MODELS,
  ];
  const models = [...new Set(commaList(names.join()))];

  const { partition } = aws.getPartitionOutput();
  const region = environment.RIFFLE_BEDROCK_REGION || aws.getRegionOutput().region;
  const { accountId } = aws.getCallerIdentityOutput();
  // An id such as `us.anthropic.…` names an inference profile, which calls a model in any of its regions.
  const profiles = models.map((model) =>
    model.startsWith("arn:")
      ? model
      : $interpolate`arn:${partition}:bedrock:${region}:${accountId}:inference-profile/${model}`,
  );
  const direct = models
    .filter((model) => !model.startsWith("arn:"))
    .map((model) => $interpolate`arn:${partition}:bedrock:${region}::foundation-model/${model}`);
  return [
    { actions: INVOKE, resources: [...profiles, ...direct] },
    {
      actions: INVOKE,
      resources: [$interpolate`arn:${partition}:bedrock:*::foundation-model/*`],
      conditions: [{ test: "ArnLike", variable: "bedrock:InferenceProfileArn", values: profiles }],
    },
    {
      actions: ["bedrock-mantle:CreateInference"],
      resources: [$interpolate`arn:${partition}:bedrock-mantle:${region}:${accountId}:project/*`],
      conditions: [{ test: "StringLike", variable: "bedrock-mantle:Model", values: models }],
    },
  ];
}
