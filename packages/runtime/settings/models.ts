import type { Prices } from "@riffle/engine/ports/model";
import { ModelSettings } from "@riffle/models/settings";
import { type Environment, parseSettings } from "./parse.ts";
import { MODEL, MODEL_ACCESS } from "./table.ts";

/** No model unless `RIFFLE_MODEL` names one: a key that the shell holds for another tool sends no code anywhere. */
export function modelSettings(environment: Environment): ModelSettings | undefined {
  if (!environment.RIFFLE_MODEL) return undefined;
  const { ANTHROPIC_API_KEY, OPENAI_API_KEY, OPENAI_BASE_URL, RIFFLE_BEDROCK_REGION, AWS_REGION } =
    environment;
  const implied = ANTHROPIC_API_KEY && !OPENAI_API_KEY && !OPENAI_BASE_URL ? "anthropic" : undefined;
  const provider = environment.RIFFLE_PROVIDER || implied;
  const access = MODEL_ACCESS[provider === "anthropic" || provider === "bedrock" ? provider : "openai"];
  const chosen = { RIFFLE_PROVIDER: provider, RIFFLE_BEDROCK_REGION: RIFFLE_BEDROCK_REGION || AWS_REGION };
  return parseSettings(ModelSettings, { ...environment, ...chosen }, { ...MODEL, ...access });
}

/** Estimates and Batch files need the prices, but no key. */
export function pricesOf({ RIFFLE_PRICES }: Environment): Prices | undefined {
  return modelSettings({ RIFFLE_PRICES, RIFFLE_MODEL: "unused", OPENAI_API_KEY: "unused" })?.prices;
}
