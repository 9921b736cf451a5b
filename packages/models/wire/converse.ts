import * as z from "zod";
import { brokenOff, parseAs } from "./body.ts";
import { conversationOf, type Message, type Part } from "./conversation.ts";
import { type Call, type Reply, unless } from "./wire.ts";

const Thought = z.union([
  z.object({ reasoningText: z.object({ text: z.string(), signature: z.string().optional() }) }),
  z.object({ redactedContent: z.string() }),
]);
const Replay = z.object({ reasoningContent: z.array(Thought) });

const textBlocks = (parts: Part[]) =>
  parts.flatMap(({ text, isBreakpoint }) => [
    { text },
    ...(isBreakpoint ? [{ cachePoint: { type: "default" } }] : []),
  ]);

function answerBlocks({ text, reasoning }: Extract<Message, { role: "assistant" }>) {
  const thoughts = Replay.safeParse(reasoning).data?.reasoningContent ?? [];
  return [...thoughts.map((reasoningContent) => ({ reasoningContent })), { text }];
}

/** Converse passes a model's own fields through, and each vendor has its own for the effort. */
function effortFields({ model, reasoningEffort }: Call) {
  if (reasoningEffort === undefined) return false;
  return {
    additionalModelRequestFields: model.includes("amazon.")
      ? { reasoningConfig: { type: "enabled", maxReasoningEffort: reasoningEffort } }
      : { reasoning_effort: reasoningEffort },
  };
}

export function converseBody(call: Call) {
  const { system, messages } = conversationOf(call);
  const { name, json } = call.request.schema;
  const instructions = system.text.trim() ? textBlocks([system]) : [];
  const isMerged = call.without.has("system-role");
  const structure = { jsonSchema: { name, schema: JSON.stringify(json) } };
  return {
    system: isMerged ? undefined : instructions,
    messages: messages.map((message, at) => ({
      role: message.role,
      content:
        message.role === "assistant"
          ? answerBlocks(message)
          : [...(isMerged && at === 0 ? instructions : []), ...textBlocks(message.parts)],
    })),
    inferenceConfig: {
      maxTokens: call.maxTokens,
      ...unless(call, "temperature", { temperature: call.temperature }),
    },
    ...unless(call, "schema", { outputConfig: { textFormat: { type: "json_schema", structure } } }),
    ...unless(call, "reasoning", effortFields(call)),
  };
}

const Count = z.number().default(0);
const Usage = z.object({
  inputTokens: Count,
  outputTokens: Count,
  cacheReadInputTokens: Count,
  cacheWriteInputTokens: Count,
});
const Text = z.string().optional();
const Block = z.object({ text: Text, reasoningContent: Thought.optional() });
const Answer = z.object({
  output: z.object({ message: z.object({ content: z.array(Block) }).optional() }),
  stopReason: z.string(),
  usage: Usage.optional(),
});
const Event = z.object({
  contentBlockIndex: Count,
  delta: z
    .object({
      text: Text,
      reasoningContent: z.object({ text: Text, signature: Text, redactedContent: Text }).optional(),
    })
    .optional(),
  stopReason: Text,
  usage: Usage.optional(),
});

const ENDINGS: Record<string, Reply["ending"]> = {
  max_tokens: "cut-off",
  model_context_window_exceeded: "cut-off",
  content_filtered: "refused",
  guardrail_intervened: "refused",
};

export function readConverse(json: unknown): Reply {
  const { output, stopReason, usage } = parseAs(Answer, json);
  return replyOf(output.message?.content ?? [], stopReason, usage);
}

export function readConverseEvents(raw: unknown[]): Reply {
  const events = parseAs(z.array(Event), raw);
  const reason = events.findLast(({ stopReason }) => stopReason)?.stopReason;
  if (!reason) throw brokenOff();
  const indexes = new Set(events.map(({ contentBlockIndex }) => contentBlockIndex));
  const blocks = [...indexes].map((index) => {
    const deltas = events.flatMap(
      ({ contentBlockIndex, delta }) => (contentBlockIndex === index && delta) || [],
    );
    const thoughts = deltas.flatMap(({ reasoningContent }) => reasoningContent ?? []);
    const joined = (key: "text" | "signature" | "redactedContent") =>
      thoughts.map((each) => each[key] ?? "").join("");
    const [signature, redactedContent] = [joined("signature"), joined("redactedContent")];
    const thought = redactedContent
      ? { redactedContent }
      : { reasoningText: { text: joined("text"), ...(signature && { signature }) } };
    return { text: deltas.map(({ text }) => text ?? "").join(""), reasoningContent: thoughts[0] && thought };
  });
  return replyOf(blocks, reason, events.findLast(({ usage }) => usage)?.usage);
}

/** `inputTokens` leaves out what the cache read or wrote. */
function replyOf(
  blocks: z.infer<typeof Block>[],
  reason: string,
  usage: z.infer<typeof Usage> | undefined,
): Reply {
  const reasoningContent = blocks.flatMap((block) => block.reasoningContent ?? []);
  return {
    text: blocks.map(({ text }) => text ?? "").join(""),
    reasoning: reasoningContent.length > 0 ? { reasoningContent } : undefined,
    ending: ENDINGS[reason] ?? "complete",
    usage: usage && {
      inputTokens: usage.inputTokens + usage.cacheReadInputTokens + usage.cacheWriteInputTokens,
      outputTokens: usage.outputTokens,
      cachedTokens: usage.cacheReadInputTokens,
      cacheWriteTokens: usage.cacheWriteInputTokens,
    },
  };
}
