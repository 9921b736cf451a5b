import * as z from "zod";

export const PURPOSES = [
  "find",
  "follow-up",
  "verify",
  "recheck",
  "reply",
  "summarize",
  "learn",
  "judge",
  "ping",
] as const;

/** What a model thought before an answer, in its provider's own form. It goes back unchanged, to that model only. */
export const Reasoning = z.json();
export type Reasoning = z.infer<typeof Reasoning>;

export type Turn =
  | {
      role: "user";
      text: string;
      /** A later request will repeat everything up to the end of this turn, or an earlier one did. */
      cache?: boolean | undefined;
    }
  | { role: "assistant"; text: string; reasoning?: Reasoning | undefined };

export interface ModelRequest {
  purpose: (typeof PURPOSES)[number];
  /** Instructions. They spell out the answer's shape, since some servers never show the schema to the model. */
  system: string;
  /** User turns may follow one another, and the last turn is a user's. Only `cache` makes a breakpoint. */
  turns: Turn[];
  schema: { name: string; json: Record<string, unknown> };
  /** Our own count of the input, to notice a server that cuts it silently. */
  inputTokens: number;
  maxOutputTokens: number;
}

/** The instructions and each turn's text, in the order in which a model reads them. */
export function textsOf({ system, turns }: Pick<ModelRequest, "system" | "turns">): string[] {
  return [system, ...turns.map(({ text }) => text)];
}

export const TokenUsage = z.object({
  inputTokens: z.int(),
  outputTokens: z.int(),
  cachedTokens: z.int().describe("The part of `inputTokens` that the provider read from its cache"),
  cacheWriteTokens: z.int().default(0).describe("The part of `inputTokens` that it wrote to its cache"),
});
export type TokenUsage = z.infer<typeof TokenUsage>;

/** Dollars per million tokens. */
export interface Prices {
  input: number;
  output: number;
  cachedInput?: number | undefined;
  cacheWrite?: number | undefined;
}

/** What a call's input costs: in millionths of a dollar with prices, and in uncached tokens without. */
export function inputCost(
  { inputTokens, cachedTokens, cacheWriteTokens }: TokenUsage,
  { input, cachedInput = input * 0.1, cacheWrite = input * 1.25 }: Omit<Prices, "output"> = { input: 1 },
): number {
  const uncached = inputTokens - cachedTokens - cacheWriteTokens;
  return uncached * input + cachedTokens * cachedInput + cacheWriteTokens * cacheWrite;
}

/** In dollars with prices. Without them, in billed tokens. */
export function costOf(usage: TokenUsage, prices?: Prices): number {
  if (!prices) return inputCost(usage) + usage.outputTokens;
  return (inputCost(usage, prices) + usage.outputTokens * prices.output) / 1e6;
}

export interface ModelAnswer {
  text: string;
  reasoning?: Reasoning | undefined;
  /** `overflow`: the input did not fit. `unanswered`: an offline run holds no answer for it yet. */
  ending: "complete" | "cut-off" | "refused" | "overflow" | "unanswered";
  usage: TokenUsage;
}

/** Throws `RetryableError` for a throttle or an outage, `PermanentError` for a wrong key or an empty quota. */
export interface Model {
  /** Provider, name and sampling settings: whatever makes two models answer differently. */
  id: string;
  name: string;
  /** When the operator has set them. */
  prices?: Prices | undefined;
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
