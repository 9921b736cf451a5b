import * as z from "zod";
import { brokenOff, parseAs, textOrThoughts } from "./body.ts";
import { answerFormat, cacheFields, messagesOf } from "./openai-prompt.ts";
import { type Call, type Reply, unless } from "./wire.ts";

export function chatBody(call: Call) {
  const format = answerFormat(call);
  // OpenAI's reasoning models reject `max_tokens` and say so. Ollama ignores the newer name in silence.
  const usesNewName = call.extensions !== call.without.has("cap-name");
  return {
    model: call.model,
    messages: messagesOf(call, "text", ({ text }) => [{ role: "assistant", content: text }]),
    [usesNewName ? "max_completion_tokens" : "max_tokens"]: call.maxTokens,
    response_format:
      format?.type === "json_schema"
        ? {
            type: format.type,
            json_schema: { name: format.name, strict: format.strict, schema: format.schema },
          }
        : format,
    ...unless(call, "temperature", { temperature: call.temperature }),
    ...unless(call, "reasoning", { reasoning_effort: call.reasoningEffort }),
    ...unless(call, "store", call.extensions && { store: false }),
    ...unless(call, "stream", {
      stream: true,
      ...unless(call, "stream-usage", { stream_options: { include_usage: true } }),
    }),
    ...cacheFields(call),
  };
}

const Parts = z
  .array(z.object({ text: z.string().optional() }))
  .transform((parts) => parts.map(({ text }) => text ?? "").join(""));
/** Some gateways put an object under these names. */
const Thoughts = z.string().catch("");
const Message = z.object({
  content: z.union([z.string(), Parts]).nullish(),
  refusal: z.string().nullish(),
  reasoning_content: Thoughts,
  reasoning: Thoughts,
});
const Choice = z.object({
  message: Message.nullish(),
  delta: Message.nullish(),
  finish_reason: z.string().nullish(),
});
const Usage = z.object({
  prompt_tokens: z.number().nullish(),
  completion_tokens: z.number().nullish(),
  total_tokens: z.number().nullish(),
  prompt_tokens_details: z
    .object({ cached_tokens: z.number().nullish(), cache_write_tokens: z.number().nullish() })
    .nullish(),
  /** LiteLLM's name for Claude's writes. */
  cache_creation_input_tokens: z.number().nullish(),
});
const Chunk = z.object({ choices: z.array(Choice).nullish(), usage: Usage.nullish() });
const Completion = Chunk.extend({ choices: z.array(Choice) });

export const readCompletion = (json: unknown): Reply => replyOf([parseAs(Completion, json)]);

export function readChunks(events: unknown[], isDone: boolean): Reply {
  const chunks = parseAs(z.array(Chunk), events);
  if (!isDone && !chunks.some(({ choices }) => choices?.[0]?.finish_reason)) throw brokenOff();
  return replyOf(chunks);
}

function replyOf(chunks: z.infer<typeof Chunk>[]): Reply {
  const choices = chunks.flatMap((chunk) => chunk.choices?.[0] ?? []);
  const messages = choices.flatMap(({ message, delta }) => delta ?? message ?? []);
  const reason = choices.findLast(({ finish_reason }) => finish_reason)?.finish_reason ?? "";
  if (reason === "error" || reason === "abort") throw brokenOff();
  // Gemini answers a blocked prompt with no choice, and adds its filter's name to the reason.
  const isRefused =
    choices.length === 0 || reason.startsWith("content_filter") || messages.some(({ refusal }) => refusal);
  return {
    text: textOrThoughts(
      messages.map(({ content }) => content ?? "").join(""),
      messages.map((message) => message.reasoning_content || message.reasoning).join(""),
    ),
    ending: isRefused ? "refused" : /length$|max_tokens/i.test(reason) ? "cut-off" : "complete",
    usage: usageOf(chunks.findLast(({ usage }) => usage)?.usage),
  };
}

function usageOf(usage: z.infer<typeof Usage> | null | undefined): Reply["usage"] {
  if (!usage?.prompt_tokens) return undefined;
  return {
    inputTokens: usage.prompt_tokens,
    // Gemini counts its thinking only in the total.
    outputTokens: Math.max(usage.completion_tokens ?? 0, (usage.total_tokens ?? 0) - usage.prompt_tokens),
    cachedTokens: usage.prompt_tokens_details?.cached_tokens ?? 0,
    cacheWriteTokens:
      usage.prompt_tokens_details?.cache_write_tokens ?? usage.cache_creation_input_tokens ?? 0,
  };
}
