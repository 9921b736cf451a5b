import * as z from "zod";
import type { Cache } from "../ports/cache.ts";
import { type Model, type ModelRequest, TokenUsage, textsOf } from "../ports/model.ts";
import { readCached, writeCached } from "../text/cached-json.ts";
import { digest } from "../text/digest.ts";
import { Failure } from "./question.ts";

const SavedAnswer = z.object({
  version: z.literal(1),
  runId: z.string(),
  text: z.string(),
  failure: Failure.optional(),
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
    write: (answer: Pick<SavedAnswer, "text" | "failure" | "calls">) =>
      writeCached(cache, key, { version: 1, runId, ...answer }),
  };
}
