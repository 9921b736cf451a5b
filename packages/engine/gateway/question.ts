import * as z from "zod";
import type { ModelRequest } from "../ports/model.ts";
import { countTokens } from "../text/tokens.ts";
import { wireSchema } from "./answer.ts";

export interface Question<T> extends Pick<ModelRequest, "purpose" | "system"> {
  /** The start of the user's message, which other calls repeat. */
  shared: string;
  prompt: string;
  schema: z.ZodType<T>;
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
});
export type Failure = z.infer<typeof Failure>;

export type Reply<T> = ({ value: T } | Failure) & { depth: number };

/** Reasoning counts against the cap, so it is generous. Only what is used is paid for. */
const DEFAULT_OUTPUT_TOKENS = 16_000;

/** Cutting a text can leave half of an emoji, for which a strict JSON parser refuses the whole request. */
export function sendable(text: string, mask: (text: string) => string): string {
  return mask(text).toWellFormed();
}

export function toRequest(question: Question<unknown>, mask: (text: string) => string): ModelRequest {
  const ready = (text: string) => sendable(text, mask);
  const [system, shared, prompt] = [ready(question.system), ready(question.shared), ready(question.prompt)];
  return {
    purpose: question.purpose,
    system,
    turns: [
      { role: "user", text: shared, cache: shared !== "" },
      { role: "user", text: prompt },
    ],
    schema: { name: "answer", json: wireSchema(question.schema) },
    inputTokens: countTokens(system) + countTokens(shared) + countTokens(prompt),
    maxOutputTokens: question.maxOutputTokens ?? DEFAULT_OUTPUT_TOKENS,
  };
}
