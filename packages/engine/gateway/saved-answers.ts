import * as z from "zod";
import type { Cache } from "../ports/cache.ts";
import { type Model, type ModelRequest, Reasoning, TokenUsage, textsOf } from "../ports/model.ts";
import { readCached, writeCached } from "../text/cached-json.ts";
import { digest } from "../text/digest.ts";
import { Failure } from "./question.ts";

const SavedAnswer = z.object({
  version: z.literal(1),
  runId: z.string(),
  text: z.string(),
  failure: Failure.optional(),
  /** Valid, but part of a conversation that left something unanswered. */
  fellShort: z.boolean().optional(),
  turns: z.array(
    z.union([
      z.object({ role: z.literal("user"), text: z.string() }),
      z.object({ role: z.literal("assistant"), text: z.string(), reasoning: Reasoning.optional() }),
    ]),
  ),
  calls: z.array(TokenUsage),
});
type SavedAnswer = z.infer<typeof SavedAnswer>;

export interface Progress {
  cache: Cache;
  /** Answers are shared only under the same scope. */
  scope: string;
  runId: string;
}

/** Where one request's outcome is kept, so that an interrupted run resumes without paying again. */
export function savedAnswer({ cache, scope, runId }: Progress, model: Model, request: ModelRequest) {
  const key = `answers/${digest(scope, model.id, textsOf(request), request.schema)}`;
  return {
    read: () => readCached(cache, key, SavedAnswer),
    write: (answer: Omit<SavedAnswer, "version" | "runId">) =>
      writeCached(cache, key, { version: 1, runId, ...answer }),
  };
}
