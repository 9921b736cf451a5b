import { ExtraHeaders } from "@riffle/network/headers";
import * as z from "zod";

const Text = z.string().trim().min(1);
/** A key goes into a header, where any other character would make `fetch` quote it in an error. */
const Key = Text.regex(/^[\x21-\x7e]+$/, "must be printable ASCII with no spaces");
const Endpoint = z
  .url({ protocol: /^https?$/ })
  .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), "must hold no user name or password");

const Price = z.number("expected dollars for a million tokens in and out, such as 3,15").nonnegative();

/** Dollars per million tokens. */
const Prices = z.object({
  input: Price,
  output: Price,
  cachedInput: Price.optional(),
  cacheWrite: Price.optional(),
});

export const ModelSettings = z
  .object({
    provider: z.enum(["openai", "openai-responses", "anthropic", "bedrock"]).default("openai"),
    name: Text,
    verifierName: Text.optional(),
    embeddingName: Text.optional(),
    /** The other models that a repository's `model.modelName` may choose; `*` allows any. */
    allowedNames: z.array(Text).optional(),
    /** A server at `baseUrl` may need none, and Bedrock uses the AWS role without one. */
    apiKey: Key.optional(),
    baseUrl: Endpoint.optional(),
    /** For a gateway in front of the provider. Their names are in small letters. */
    headers: ExtraHeaders.optional(),
    region: Text.regex(/^[a-z0-9-]+$/, "must be an AWS region, such as us-east-1").optional(),
    /** An OpenAI-compatible server for embeddings, when the provider's own is not the one. */
    embeddingBaseUrl: Endpoint.optional(),
    embeddingApiKey: Key.optional(),
    embeddingHeaders: ExtraHeaders.optional(),
    prices: Prices.optional(),
    verifierPrices: Prices.optional(),
    temperature: z.number("expected a number such as 0.2").min(0).max(2).optional(),
    maxTokens: z.int("expected a whole number above 0, in digits alone").positive().optional(),
    reasoningEffort: Text.optional(),
    /** Sends OpenAI's cache breakpoints and `store: false`. By default only OpenAI's own host gets them. */
    openaiExtensions: z.boolean().optional(),
  })
  .superRefine((settings, context) => {
    const need = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
    if (settings.provider === "bedrock") {
      if (!settings.region) need("region", "is required for Bedrock");
      if (settings.headers?.authorization)
        need("headers", "cannot set Authorization, which holds the signature");
    } else if (!settings.apiKey && !settings.baseUrl) {
      need("apiKey", "is required unless a base URL is set");
    }
    if (settings.provider === "anthropic" && settings.embeddingName && !settings.embeddingBaseUrl) {
      need("embeddingBaseUrl", "is required, because Anthropic has no embedding models");
    }
  });
export type ModelSettings = z.infer<typeof ModelSettings>;
