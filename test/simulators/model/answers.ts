import { crc32 } from "node:zlib";
import type { ModelCall, ReplyOptions, Usage } from "./script.ts";

interface Answer {
  text: string;
  ending: NonNullable<ReplyOptions["ending"]>;
  usage: Usage | null;
}

type Event = { type?: string } & Record<string, unknown>;

const pieces = (text: string) => text.match(/[\s\S]{1,64}/gu) ?? [];

function chat({ model, body }: ModelCall, { text, ending, usage: counted }: Answer) {
  const usage = counted && {
    prompt_tokens: counted.input,
    completion_tokens: counted.output,
    prompt_tokens_details: { cached_tokens: counted.cached ?? 0 },
  };
  const finish_reason = ending === "cut-off" ? "length" : "stop";
  const refusal = ending === "refused" ? "I cannot help with that." : null;
  const chunk = (delta: object, reason: string | null = null) => ({
    model,
    choices: [{ index: 0, delta, finish_reason: reason }],
  });
  return {
    whole: {
      model,
      choices: [
        { index: 0, message: { role: "assistant", content: refusal ? null : text, refusal }, finish_reason },
      ],
      usage,
    },
    events: [
      chunk({ role: "assistant", refusal }),
      ...pieces(text).map((content) => chunk({ content })),
      chunk({}, finish_reason),
      ...(body.stream_options?.include_usage ? [{ model, choices: [], usage }] : []),
    ],
  };
}

function responses({ model }: ModelCall, { text, ending, usage }: Answer) {
  const status = ending === "cut-off" ? "incomplete" : "completed";
  const part =
    ending === "refused"
      ? { type: "refusal", refusal: "I cannot help with that." }
      : { type: "output_text", text };
  const whole = {
    model,
    status,
    error: null,
    incomplete_details: ending === "cut-off" ? { reason: "max_output_tokens" } : null,
    output: [
      { type: "reasoning", content: [{ type: "reasoning_text", text: "Thinking." }] },
      { type: "message", role: "assistant", content: [part] },
    ],
    usage: usage && {
      input_tokens: usage.input,
      output_tokens: usage.output,
      input_tokens_details: { cached_tokens: usage.cached ?? 0 },
    },
  };
  const deltas = pieces(text).map((delta) => ({ type: "response.output_text.delta", delta }));
  return {
    whole,
    events: [
      { type: "response.created", response: { status: "in_progress" } },
      ...deltas,
      { type: `response.${status}`, response: whole },
    ],
  };
}

function messages({ model }: ModelCall, { text, ending, usage: counted }: Answer) {
  const stop_reason = { complete: "end_turn", "cut-off": "max_tokens", refused: "refusal" }[ending];
  const cached = counted?.cached ?? 0;
  const usage = counted && {
    input_tokens: counted.input - cached,
    cache_read_input_tokens: cached,
    output_tokens: counted.output,
  };
  const message = { type: "message", role: "assistant", model };
  return {
    whole: { ...message, content: [{ type: "text", text }], stop_reason, usage },
    events: [
      {
        type: "message_start",
        message: { ...message, content: [], usage: usage && { ...usage, output_tokens: 1 } },
      },
      { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
      ...pieces(text).map((piece) => ({
        type: "content_block_delta",
        index: 0,
        delta: { type: "text_delta", text: piece },
      })),
      {
        type: "message_delta",
        delta: { stop_reason },
        usage: usage && { output_tokens: usage.output_tokens },
      },
      { type: "message_stop" },
    ],
  };
}

/** One message of AWS's binary event stream. */
function frame(event: Event): Buffer {
  const number = (value: number) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const header = (name: string, value: string) =>
    Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]);
  const headers = Buffer.concat([header(":message-type", "event"), header(":event-type", "chunk")]);
  const payload = Buffer.from(
    JSON.stringify({ bytes: Buffer.from(JSON.stringify(event)).toString("base64") }),
  );
  const prelude = Buffer.concat([number(16 + headers.length + payload.length), number(headers.length)]);
  const message = Buffer.concat([prelude, number(crc32(prelude)), headers, payload]);
  return Buffer.concat([message, number(crc32(message))]);
}

export function answerResponse(call: ModelCall, options: ReplyOptions): Response {
  const { text = "", ending = "complete" } = options;
  const { usage = { input: Math.ceil(call.text.length / 3), output: Math.ceil(text.length / 3) } } = options;
  const render = call.protocol === "chat" ? chat : call.protocol === "responses" ? responses : messages;
  const { whole, events } = render(call, { text, ending, usage });
  if (!call.stream || options.plain) return Response.json(whole);

  const sent: Event[] = options.broken ? events.slice(0, 2) : events;
  if (call.path.startsWith("/model/")) {
    return new Response(Buffer.concat(sent.map(frame)), {
      headers: { "content-type": "application/vnd.amazon.eventstream" },
    });
  }
  const lines = sent.map(
    (event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
  );
  if (call.protocol === "chat" && !options.broken) lines.push("data: [DONE]\n\n");
  return new Response(lines.join(""), { headers: { "content-type": "text/event-stream" } });
}

/** Counts words into 32 buckets, so that texts with the same words lie close. */
function vectorOf(text: string): number[] {
  const vector = new Array(32).fill(0.01);
  for (const word of text.toLowerCase().match(/\w+/g) ?? []) vector[crc32(word) % 32]++;
  return vector;
}

/** OpenAI's answer comes in reverse order: only `index` tells which text a vector belongs to. */
export function embeddingResponse(
  { inputs, body }: ModelCall,
  { vectors = inputs.map(vectorOf) }: ReplyOptions,
): Response {
  const tokens = Math.ceil(inputs.join("").length / 3);
  if (inputs.includes("") || inputs.length > 2048)
    return Response.json({ error: { message: "'$.input' is invalid." } }, { status: 400 });
  if (body.inputText) return Response.json({ embedding: vectors[0], inputTextTokenCount: tokens });
  if (body.texts) return Response.json({ embeddings: { float: vectors } });
  return Response.json({
    data: vectors.map((embedding, index) => ({ index, embedding })).reverse(),
    usage: { prompt_tokens: tokens },
  });
}
