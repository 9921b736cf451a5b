import * as z from "zod";
import { brokenOff, embeddedError, parseAs } from "./body.ts";
import { answerFormat, cacheFields, messagesOf } from "./openai-prompt.ts";
import { type Call, type Reply, unless } from "./wire.ts";

export function responsesBody(call: Call) {
  const format = answerFormat(call);
  return {
    model: call.model,
    input: messagesOf(call, "input_text"),
    max_output_tokens: call.maxTokens,
    text: format && { format },
    ...unless(call, "temperature", { temperature: call.temperature }),
    ...unless(
      call,
      "reasoning",
      call.reasoningEffort !== undefined && { reasoning: { effort: call.reasoningEffort } },
    ),
    // This API keeps every request unless it is told not to.
    ...unless(call, "store", { store: false }),
    ...unless(call, "stream", { stream: true }),
    ...cacheFields(call),
  };
}

const Part = z.object({ type: z.string(), text: z.string().nullish() });
const Result = z.object({
  status: z.string().nullish(),
  error: z.unknown().optional(),
  incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
  output: z.array(
    z.object({ type: z.string(), phase: z.string().nullish(), content: z.array(Part).nullish() }),
  ),
  usage: z
    .object({
      input_tokens: z.number(),
      output_tokens: z.number(),
      input_tokens_details: z.object({ cached_tokens: z.number().nullish() }).nullish(),
    })
    .nullish(),
});

export function readResult(json: unknown): Reply {
  const { status, error, incomplete_details, output, usage } = parseAs(Result, json);
  if (error) throw embeddedError(error);
  if (status && status !== "completed" && status !== "incomplete") throw brokenOff();
  const parts = output.flatMap(
    ({ type, phase, content }) => (type === "message" && phase !== "commentary" && content) || [],
  );
  const isRefused =
    incomplete_details?.reason === "content_filter" || parts.some(({ type }) => type === "refusal");
  return {
    text: parts.map(({ text }) => text ?? "").join(""),
    ending: isRefused ? "refused" : status === "incomplete" ? "cut-off" : "complete",
    usage: usage
      ? {
          inputTokens: usage.input_tokens,
          outputTokens: usage.output_tokens,
          cachedTokens: usage.input_tokens_details?.cached_tokens ?? 0,
        }
      : undefined,
  };
}

const LAST_EVENTS = ["response.completed", "response.incomplete", "response.failed", "error"];

/** The last event repeats the whole answer. */
export function readResultEvents(events: unknown[]): Reply {
  const last = parseAs(z.array(z.looseObject({ type: z.string() })), events).findLast(({ type }) =>
    LAST_EVENTS.includes(type),
  );
  if (!last) throw brokenOff();
  if (last.type === "error") throw embeddedError(last);
  return readResult(last.response);
}
