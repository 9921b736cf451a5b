import * as z from "zod";
import type { ModelRequest, Turn } from "../ports/model.ts";
import { memoized } from "../text/memoized.ts";
import { countTokens } from "../text/tokens.ts";
import { wireSchema } from "./answer.ts";

export interface Question<T> extends Pick<ModelRequest, "purpose" | "system" | "turns"> {
  schema: z.ZodType<T>;
  /** What the provider is told to produce, if not `schema`. It must not vary within a conversation, or the cache is lost. */
  shape?: z.ZodType;
  /** The part of a broken or cut-off answer that can stand for the whole, if there is one. */
  salvage?(answer: string): string | undefined;
  /** The main model by default. */
  model?: "main" | "verifier";
  maxOutputTokens?: number;
  /** The `depth` of the reply that this question waited for. */
  after?: number;
}

export const Failure = z.object({
  /** `too-large`: a smaller question may succeed. `interrupted`: see the gateway's `interruption`. */
  failure: z.enum(["too-large", "refused", "invalid", "interrupted"]),
  reason: z.string(),
  /** It was the request that was too large, not the answer. */
  overflow: z.boolean().optional(),
});
export type Failure = z.infer<typeof Failure>;

/** `turns` is what the question added to its conversation: the answer, after a first try if that was repaired. */
export type Reply<T> = ({ value: T } | Failure) & { turns: Turn[]; depth: number };

/** Reasoning counts against the cap, so it is generous. Only what is used is paid for. */
const DEFAULT_OUTPUT_TOKENS = 16_000;

/** Cutting a text can leave half of an emoji, for which a strict JSON parser refuses the whole request. */
export function sendable(text: string, mask: (text: string) => string): string {
  return mask(text).toWellFormed();
}

/** Each request of a conversation repeats the last, so a text is masked and counted only once. */
export function requestMaker(mask: (text: string) => string): (question: Question<unknown>) => ModelRequest {
  const ready = memoized((text: string) => sendable(text, mask));
  const tokensOf = memoized(countTokens);
  const jsonOf = memoized(wireSchema);
  return (question) => {
    const system = ready(question.system);
    const turns = question.turns.map((turn) => ({ ...turn, text: ready(turn.text) }));
    return {
      purpose: question.purpose,
      system,
      turns,
      schema: { name: "answer", json: jsonOf(question.shape ?? question.schema) },
      inputTokens: turns.reduce((sum, { text }) => sum + tokensOf(text), tokensOf(system)),
      maxOutputTokens: question.maxOutputTokens ?? DEFAULT_OUTPUT_TOKENS,
    };
  };
}
