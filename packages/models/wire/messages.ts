import * as z from "zod";
import { brokenOff, parseAs } from "./body.ts";
import { conversationOf, type Message, type Part } from "./conversation.ts";
import { type Call, type Reply, unless } from "./wire.ts";

const Thought = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thinking"), thinking: z.string(), signature: z.string().min(1) }),
  z.object({ type: z.literal("redacted_thinking"), data: z.string() }),
]);
const Replay = z.object({ thinking: z.array(Thought) });

function textBlock({ text, isBreakpoint }: Part) {
  return { type: "text", text, ...(isBreakpoint && { cache_control: { type: "ephemeral" } }) };
}

function blocksOf(message: Message): object[] {
  if (message.role === "user") return message.parts.map(textBlock);
  return [
    ...(Replay.safeParse(message.reasoning).data?.thinking ?? []),
    { type: "text", text: message.text },
  ];
}

export function messagesBody(call: Call) {
  const { schema } = call.request;
  const { system, messages } = conversationOf(call);
  const output = {
    ...unless(call, "schema", { format: { type: "json_schema", schema: schema.json } }),
    ...unless(call, "reasoning", call.reasoningEffort !== undefined && { effort: call.reasoningEffort }),
  };
  return {
    model: call.model,
    max_tokens: call.maxTokens,
    system: system.text.trim() ? [textBlock(system)] : undefined,
    messages: messages.map((message) => ({ role: message.role, content: blocksOf(message) })),
    output_config: Object.keys(output).length > 0 ? output : undefined,
    ...unless(call, "temperature", { temperature: call.temperature }),
    ...unless(call, "stream", { stream: true }),
  };
}

const Count = z.number().nullish();
const Usage = z.object({
  input_tokens: Count,
  output_tokens: Count,
  cache_read_input_tokens: Count,
  cache_creation_input_tokens: Count,
});
type Usage = z.infer<typeof Usage>;

const Text = z.string().nullish();
const Piece = z.object({
  type: Text,
  text: Text,
  thinking: Text,
  signature: Text,
  data: Text,
  stop_reason: Text,
});
type Piece = z.infer<typeof Piece>;
const Answer = z.object({
  content: z.array(Piece),
  stop_reason: z.string().nullish(),
  usage: Usage.nullish(),
});
const Event = z.object({
  message: z.object({ usage: Usage.nullish() }).optional(),
  content_block: Piece.optional(),
  delta: Piece.optional(),
  usage: Usage.nullish(),
});

const ENDINGS: Record<string, Reply["ending"]> = {
  max_tokens: "cut-off",
  model_context_window_exceeded: "cut-off",
  pause_turn: "cut-off",
  refusal: "refused",
};

export function readMessage(json: unknown): Reply {
  const { content, stop_reason, usage } = parseAs(Answer, json);
  return replyOf(content, stop_reason ?? "", usage ? [usage] : []);
}

export function readMessageEvents(raw: unknown[]): Reply {
  const events = parseAs(z.array(Event), raw);
  const pieces = events.flatMap(({ content_block, delta }) => content_block ?? delta ?? []);
  const reason = pieces.findLast(({ stop_reason }) => stop_reason)?.stop_reason;
  if (!reason) throw brokenOff();
  return replyOf(
    pieces,
    reason,
    events.flatMap(({ message, usage }) => message?.usage ?? usage ?? []),
  );
}

/** In a stream, a thinking block's text and signature follow it as deltas. A block with no signature cannot go back. */
function reasoningOf(pieces: Piece[]): Reply["reasoning"] {
  const blocks: Piece[] = [];
  for (const piece of pieces) {
    const block = blocks.at(-1);
    if (block && piece.type?.endsWith("_delta")) {
      block.thinking = (block.thinking ?? "") + (piece.thinking ?? "");
      block.signature = (block.signature ?? "") + (piece.signature ?? "");
    } else blocks.push({ ...piece });
  }
  const thinking = blocks.flatMap((block) => Thought.safeParse(block).data ?? []);
  return thinking.length > 0 ? { thinking } : undefined;
}

/** A stream's counts are running totals, and `input_tokens` leaves out what the cache read or wrote. */
function replyOf(pieces: Piece[], reason: string, counts: Usage[]): Reply {
  const total = (key: keyof Usage) => Math.max(0, ...counts.map((count) => count[key] ?? 0));
  const cachedTokens = total("cache_read_input_tokens");
  const cacheWriteTokens = total("cache_creation_input_tokens");
  const inputTokens = total("input_tokens") + cacheWriteTokens + cachedTokens;
  return {
    text: pieces.map(({ text }) => text ?? "").join(""),
    reasoning: reasoningOf(pieces),
    ending: ENDINGS[reason] ?? "complete",
    usage: inputTokens
      ? { inputTokens, outputTokens: total("output_tokens"), cachedTokens, cacheWriteTokens }
      : undefined,
  };
}
