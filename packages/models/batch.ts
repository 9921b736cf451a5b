import { messageOf, PermanentError } from "@riffle/engine/errors";
import type { ModelAnswer, ModelRequest } from "@riffle/engine/ports/model";
import * as z from "zod";
import { answerToProblem, NO_USAGE } from "./answer.ts";
import { problemOf } from "./problem.ts";
import { chatBody, readCompletion } from "./wire/chat.ts";
import type { Feature } from "./wire/wire.ts";

/** A batch cannot be adapted after a rejection, so it holds only what every model takes. */
const LEFT_OUT = new Set<Feature>(["stream", "store", "cache-key", "cache-breakpoint"]);

/** One line of an OpenAI Batch input file, without its newline. */
export function batchLine(customId: string, modelName: string, request: ModelRequest): string {
  const body = chatBody({
    model: modelName,
    request,
    maxTokens: request.maxOutputTokens,
    extensions: true,
    without: LEFT_OUT,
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
