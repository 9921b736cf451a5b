import * as z from "zod";

export const PURPOSES = [
  "find",
  "follow-up",
  "verify",
  "recheck",
  "reply",
  "summarize",
  "judge",
  "ping",
] as const;

export interface ModelRequest {
  purpose: (typeof PURPOSES)[number];
  /** Instructions. They spell out the answer's shape, since some servers never show the schema to the model. */
  system: string;
  /** The start of the user's message, which other calls repeat: providers can cache up to its end. */
  shared: string;
  /** The rest of the user's message. */
  prompt: string;
  schema: { name: string; json: Record<string, unknown> };
  /** Our own count of the input, to notice a server that cuts it silently. */
  inputTokens: number;
  maxOutputTokens: number;
}

export const TokenUsage = z.object({
  inputTokens: z.int(),
  outputTokens: z.int(),
  cachedTokens: z.int().describe("The part of `inputTokens` that the provider read from its cache"),
});
export type TokenUsage = z.infer<typeof TokenUsage>;

export interface ModelAnswer {
  text: string;
  /** `overflow`: the input did not fit. `unanswered`: an offline run holds no answer for it yet. */
  ending: "complete" | "cut-off" | "refused" | "overflow" | "unanswered";
  usage: TokenUsage;
}

/** Throws `RetryableError` for a throttle or an outage, `PermanentError` for a wrong key or an empty quota. */
export interface Model {
  /** Provider, name and sampling settings: whatever makes two models answer differently. */
  id: string;
  name: string;
  /** Dollars per million tokens, when the operator has set them. */
  prices?: { input: number; output: number; cachedInput?: number | undefined } | undefined;
  ask(request: ModelRequest, signal?: AbortSignal): Promise<ModelAnswer>;
}

export interface Embedder {
  id: string;
  embed(texts: readonly string[], signal?: AbortSignal): Promise<{ vectors: number[][]; tokens: number }>;
}

export interface Models {
  main: Model;
  /** The main model, unless a cheaper one is set. */
  verifier: Model;
  embedder?: Embedder | undefined;
}
