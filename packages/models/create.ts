import type { Models } from "@riffle/engine/ports/model";
import { createEmbedder } from "./embedder.ts";
import { createModel } from "./model.ts";
import type { ModelSettings } from "./settings.ts";

/** A repository's `model.*` keys. They can name no endpoint or key, and raise no limit. */
export interface ModelOverrides {
  provider?: string | undefined;
  modelName?: string | undefined;
  temperature?: number | undefined;
  maxTokens?: number | undefined;
}

/** Files written for one-line answers set caps such as 600, which would cut off every list of findings. */
const SMALLEST_USEFUL_CAP = 8192;

export function applyOverrides(settings: ModelSettings, overrides: ModelOverrides): ModelSettings {
  const { provider, modelName, temperature, maxTokens } = overrides;
  // A name or a temperature chosen for one provider means nothing to another.
  if (provider !== undefined && !settings.provider.startsWith(provider)) return settings;

  const isAllowed = settings.allowedNames?.some((allowed) => allowed === "*" || allowed === modelName);
  const name = isAllowed && modelName ? modelName : settings.name;
  const pricesOfOther = name === settings.verifierName ? settings.verifierPrices : undefined;
  return {
    ...settings,
    name,
    prices: name === settings.name ? settings.prices : pricesOfOther,
    temperature: temperature ?? settings.temperature,
    maxTokens:
      maxTokens === undefined
        ? settings.maxTokens
        : Math.min(Math.max(maxTokens, SMALLEST_USEFUL_CAP), settings.maxTokens ?? Infinity),
  };
}

/** Cheap enough to call for each job: no SDK is loaded before the first request. */
export function createModels(operatorSettings: ModelSettings, overrides: ModelOverrides = {}): Models {
  const settings = applyOverrides(operatorSettings, overrides);
  const { verifierName, verifierPrices, embeddingName } = settings;
  const main = createModel(settings, "RIFFLE_MODEL");
  const hasVerifier = verifierName !== undefined && verifierName !== settings.name;
  return {
    main,
    verifier: hasVerifier
      ? createModel({ ...settings, name: verifierName, prices: verifierPrices }, "RIFFLE_VERIFIER_MODEL")
      : main,
    embedder: embeddingName ? createEmbedder(settings, embeddingName) : undefined,
  };
}
