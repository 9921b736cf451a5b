import { messageOf, PermanentError } from "@riffle/engine/errors";
import type { ModelAnswer, ModelRequest } from "@riffle/engine/ports/model";
import * as z from "zod";
import { answerToProblem, NO_USAGE } from "./answer.ts";
import { problemOf } from "./problem.ts";
import { chatBody, readCompletion } from "./wire/chat.ts";
import { chargesForWrites } from "./wire/openai-prompt.ts";
import type { Feature } from "./wire/wire.ts";

/** A batch cannot be adapted after a rejection, so it holds only what the model is sure to take. */
const LEFT_OUT: Feature[] = ["stream", "store", "cache-key"];

/** One line of an OpenAI Batch input file, without its newline. */
export function batchLine(customId: string, modelName: string, request: ModelRequest): string {
  // The next round comes hours later, when a cache entry is gone: there is no breakpoint, and no write to pay.
  const turns = request.turns.map(({ role, text }) => ({ role, text }));
  const body = chatBody({
    model: modelName,
    request: { ...request, turns },
    maxTokens: request.maxOutputTokens,
    extensions: true,
    without: new Set(chargesForWrites(modelName) ? LEFT_OUT : [...LEFT_OUT, "cache-breakpoint"]),
  });
  return JSON.stringify({ custom_id: customId, method: "POST", url: "/v1/chat/completions", body });
}

const Result = z.object({
  custom_id: z.string(),
  response: z.object({ status_code: z.number().default(200), body: z.unknown() }).nullish(),
  error: z.unknown().optional(),
});

/** Reads one line of a batch's output or error file. A request that failed or expired is `unanswered`. */
export function readBatchResult(line: string): { customId: string; answer: ModelAnswer } {
  try {
    const { custom_id: customId, response, error } = Result.parse(JSON.parse(line));
    if (response?.status_code === 200 && !error) {
      const reply = readCompletion(response.body);
      return { customId, answer: { ...reply, usage: reply.usage ?? NO_USAGE } };
    }
    if (!response && !error) throw new Error("it has neither a response nor an error");
    const answer = answerToProblem(
      problemOf({ status: response?.status_code, error: error ?? response?.body }),
    );
    return { customId, answer: answer ?? { text: "", ending: "unanswered", usage: NO_USAGE } };
  } catch (error) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new PermanentError(`Not a line of an OpenAI Batch result file: ${reason}`);
  }
}
