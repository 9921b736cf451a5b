import { ModelSettings } from "@riffle/models/settings";
import * as z from "zod";
import { commaList, type Environment, parseNamed, type SettingNames } from "./parse.ts";

function prices(text: string) {
  const [input, output, cachedInput, cacheWrite] = commaList(text).map(Number);
  return { input, output, cachedInput, cacheWrite };
}

const MODEL: SettingNames = {
  provider: "RIFFLE_PROVIDER",
  name: "RIFFLE_MODEL",
  verifierName: "RIFFLE_VERIFIER_MODEL",
  embeddingName: "RIFFLE_EMBEDDING_MODEL",
  allowedNames: ["RIFFLE_ALLOWED_MODELS", commaList],
  embeddingBaseUrl: "RIFFLE_EMBEDDING_BASE_URL",
  embeddingApiKey: "RIFFLE_EMBEDDING_API_KEY",
  prices: ["RIFFLE_PRICES", prices],
  verifierPrices: ["RIFFLE_VERIFIER_PRICES", prices],
  temperature: ["RIFFLE_TEMPERATURE", Number],
  maxTokens: ["RIFFLE_MAX_OUTPUT_TOKENS", Number],
  reasoningEffort: "RIFFLE_REASONING_EFFORT",
  openaiExtensions: ["RIFFLE_OPENAI_EXTENSIONS", (text) => z.stringbool().safeParse(text).data ?? text],
};

/** Each provider reads its own key and endpoint, so that no key goes to another provider's host. */
function accessNames({ RIFFLE_PROVIDER, RIFFLE_BEDROCK_REGION, AWS_REGION }: Environment): SettingNames {
  if (RIFFLE_PROVIDER === "anthropic") return { apiKey: "ANTHROPIC_API_KEY", baseUrl: "ANTHROPIC_BASE_URL" };
  if (RIFFLE_PROVIDER !== "bedrock") return { apiKey: "OPENAI_API_KEY", baseUrl: "OPENAI_BASE_URL" };
  return {
    apiKey: "AWS_BEARER_TOKEN_BEDROCK",
    baseUrl: "RIFFLE_BEDROCK_URL",
    region: AWS_REGION && !RIFFLE_BEDROCK_REGION ? "AWS_REGION" : "RIFFLE_BEDROCK_REGION",
  };
}

/** No model unless `RIFFLE_MODEL` names one: a key that the shell holds for another tool sends no code anywhere. */
export function modelSettings(environment: Environment): ModelSettings | undefined {
  if (!environment.RIFFLE_MODEL) return undefined;
  const { ANTHROPIC_API_KEY, OPENAI_API_KEY, OPENAI_BASE_URL } = environment;
  const implied = ANTHROPIC_API_KEY && !OPENAI_API_KEY && !OPENAI_BASE_URL ? "anthropic" : undefined;
  const chosen = { ...environment, RIFFLE_PROVIDER: environment.RIFFLE_PROVIDER || implied };
  return parseNamed(ModelSettings, { ...MODEL, ...accessNames(chosen) }, chosen);
}
