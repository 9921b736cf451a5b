import type { Models } from "@riffle/engine/ports/model";
import { createEmbedder } from "./embedder.ts";
import { createModel } from "./model.ts";
import { applyOverrides, type ModelOverrides } from "./overrides.ts";
import type { ModelSettings } from "./settings.ts";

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
