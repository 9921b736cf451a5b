import { Reasoning } from "@riffle/engine/ports/model";
import * as z from "zod";
import { brokenOff, embeddedError, parseAs, textOrThoughts } from "./body.ts";
import { answerFormat, cacheFields, messagesOf } from "./openai-prompt.ts";
import { type Call, type Reply, unless } from "./wire.ts";

/** The items before an answer, and what identifies the message that they belong to. */
const Replay = z.object({
  items: z.array(z.looseObject({})),
  id: z.string().nullish(),
  phase: z.string().nullish(),
});

function answerItems({ text, reasoning }: { text: string; reasoning: unknown }): object[] {
  const { items = [], id, phase } = Replay.safeParse(reasoning).data ?? {};
  const message = { role: "assistant", ...(phase && { phase }) };
  if (!id) return [...items, { ...message, content: text }];
  const content = [{ type: "output_text", text, annotations: [] }];
  return [...items, { type: "message", id, status: "completed", ...message, content }];
}

export function responsesBody(call: Call) {
  const format = answerFormat(call);
  return {
    model: call.model,
    input: messagesOf(call, "input_text", answerItems),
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

const Part = z.looseObject({ type: z.string(), text: z.string().nullish() });
const Item = z.looseObject({
  type: z.string(),
  id: z.string().nullish(),
  phase: z.string().nullish(),
  content: z.array(Part).nullish(),
});
type Item = z.infer<typeof Item>;
const Result = z.object({
  status: z.string().nullish(),
  error: z.unknown().optional(),
  incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
  output: z.array(Item),
  usage: z
    .object({
      input_tokens: z.number(),
      output_tokens: z.number(),
      input_tokens_details: z
        .object({ cached_tokens: z.number().nullish(), cache_write_tokens: z.number().nullish() })
        .nullish(),
    })
    .nullish(),
});

const textOf = (parts: z.infer<typeof Part>[]) => parts.map(({ text }) => text ?? "").join("");
const isAnswer = ({ type, phase }: Item) => type === "message" && phase !== "commentary";

function reasoningOf(output: Item[]): Reply["reasoning"] {
  const { id = null, phase = null } = output.find(isAnswer) ?? {};
  // Nothing is stored, so an id means something only beside the encrypted reasoning that it belongs to.
  if (!output.some((item) => item.encrypted_content)) return phase ? { items: [], phase } : undefined;
  const items = output.filter((item) => item.encrypted_content || item.phase === "commentary");
  return Reasoning.parse({ items, id, phase });
}

export function readResult(json: unknown): Reply {
  const { status, error, incomplete_details, output, usage } = parseAs(Result, json);
  if (error) throw embeddedError(error);
  if (status && status !== "completed" && status !== "incomplete") throw brokenOff();
  const parts = output.filter(isAnswer).flatMap(({ content }) => content ?? []);
  const thoughts = output.flatMap(({ type, content }) => (type === "reasoning" && content) || []);
  const isRefused =
    incomplete_details?.reason === "content_filter" || parts.some(({ type }) => type === "refusal");
  return {
    text: textOrThoughts(textOf(parts), textOf(thoughts)),
    reasoning: reasoningOf(output),
    ending: isRefused ? "refused" : status === "incomplete" ? "cut-off" : "complete",
    usage: usage
      ? {
          inputTokens: usage.input_tokens,
          outputTokens: usage.output_tokens,
          cachedTokens: usage.input_tokens_details?.cached_tokens ?? 0,
          cacheWriteTokens: usage.input_tokens_details?.cache_write_tokens ?? 0,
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
