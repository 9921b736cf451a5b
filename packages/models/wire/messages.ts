import * as z from "zod";
import { brokenOff, parseAs } from "./body.ts";
import { type Call, type Reply, unless } from "./wire.ts";

export function messagesBody(call: Call) {
  const { system, shared, prompt, schema } = call.request;
  const breakpoint = unless(call, "cache-breakpoint", { cache_control: { type: "ephemeral" } });
  const output = {
    ...unless(call, "schema", { format: { type: "json_schema", schema: schema.json } }),
    ...unless(call, "reasoning", call.reasoningEffort !== undefined && { effort: call.reasoningEffort }),
  };
  // An empty block is an error.
  const blocks = (...all: { text: string }[]) =>
    all.filter(({ text }) => text.trim()).map((block) => ({ type: "text", ...block }));
  return {
    model: call.model,
    max_tokens: call.maxTokens,
    system: blocks({ text: system, ...breakpoint }),
    messages: [{ role: "user", content: blocks({ text: shared, ...breakpoint }, { text: prompt }) }],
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

const Piece = z.object({ text: z.string().nullish(), stop_reason: z.string().nullish() });
const Message = z.object({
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
  const { content, stop_reason, usage } = parseAs(Message, json);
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

/** A stream's counts are running totals, and `input_tokens` leaves out what the cache read or wrote. */
function replyOf(pieces: z.infer<typeof Piece>[], reason: string, counts: Usage[]): Reply {
  const total = (key: keyof Usage) => Math.max(0, ...counts.map((count) => count[key] ?? 0));
  const cachedTokens = total("cache_read_input_tokens");
  const inputTokens = total("input_tokens") + total("cache_creation_input_tokens") + cachedTokens;
  return {
    text: pieces.map(({ text }) => text ?? "").join(""),
    ending: ENDINGS[reason] ?? "complete",
    usage: inputTokens ? { inputTokens, outputTokens: total("output_tokens"), cachedTokens } : undefined,
  };
}
