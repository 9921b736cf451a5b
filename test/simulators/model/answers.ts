import { crc32 } from "node:zlib";
import { sign } from "./reasoning.ts";
import type { ModelCall, ReplyOptions, Usage } from "./script.ts";

interface Answer {
  text: string;
  thinking: string;
  signature: string;
  ending: NonNullable<ReplyOptions["ending"]>;
  usage: Usage | null;
}

type Event = { type?: string } & Record<string, unknown>;

const pieces = (text: string) => text.match(/[\s\S]{1,64}/gu) ?? [];

function chat({ model, body }: ModelCall, { text, thinking, ending, usage: counted }: Answer) {
  const usage = counted && {
    prompt_tokens: counted.input,
    completion_tokens: counted.output,
    prompt_tokens_details: { cached_tokens: counted.cached ?? 0, cache_write_tokens: counted.written },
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
        {
          index: 0,
          message: {
            role: "assistant",
            content: refusal ? null : text,
            reasoning_content: thinking,
            refusal,
          },
          finish_reason,
        },
      ],
      usage,
    },
    events: [
      chunk({ role: "assistant", refusal }),
      ...pieces(thinking).map((reasoning_content) => chunk({ reasoning_content })),
      ...pieces(text).map((content) => chunk({ content })),
      chunk({}, finish_reason),
      ...(body.stream_options?.include_usage ? [{ model, choices: [], usage }] : []),
    ],
  };
}

function responses({ model }: ModelCall, { text, thinking, signature, ending, usage }: Answer) {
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
      {
        type: "reasoning",
        id: "rs_1",
        summary: [],
        content: [{ type: "reasoning_text", text: thinking }],
        encrypted_content: signature,
      },
      { type: "message", id: "msg_1", role: "assistant", phase: "final_answer", content: [part] },
    ],
    usage: usage && {
      input_tokens: usage.input,
      output_tokens: usage.output,
      input_tokens_details: { cached_tokens: usage.cached ?? 0, cache_write_tokens: usage.written },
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

function messages({ model }: ModelCall, { text, thinking, signature, ending, usage: counted }: Answer) {
  const stop_reason = { complete: "end_turn", "cut-off": "max_tokens", refused: "refusal" }[ending];
  const { cached = 0, written = 0 } = counted ?? {};
  const usage = counted && {
    input_tokens: counted.input - cached - written,
    cache_creation_input_tokens: written,
    cache_read_input_tokens: cached,
    output_tokens: counted.output,
  };
  const delta = (index: number, delta: object) => ({ type: "content_block_delta", index, delta });
  const message = { type: "message", role: "assistant", model };
  return {
    whole: {
      ...message,
      content: [
        { type: "thinking", thinking, signature },
        { type: "text", text },
      ],
      stop_reason,
      usage,
    },
    events: [
      {
        type: "message_start",
        message: { ...message, content: [], usage: usage && { ...usage, output_tokens: 1 } },
      },
      {
        type: "content_block_start",
        index: 0,
        content_block: { type: "thinking", thinking: "", signature: "" },
      },
      ...pieces(thinking).map((piece) => delta(0, { type: "thinking_delta", thinking: piece })),
      delta(0, { type: "signature_delta", signature }),
      { type: "content_block_start", index: 1, content_block: { type: "text", text: "" } },
      ...pieces(text).map((piece) => delta(1, { type: "text_delta", text: piece })),
      {
        type: "message_delta",
        delta: { stop_reason },
        usage: usage && { output_tokens: usage.output_tokens },
      },
      { type: "message_stop" },
    ],
  };
}

function converse(_: ModelCall, { text, thinking, signature, ending, usage: counted }: Answer) {
  const stopReason = { complete: "end_turn", "cut-off": "max_tokens", refused: "content_filtered" }[ending];
  const { cached = 0, written = 0 } = counted ?? {};
  const usage = counted && {
    inputTokens: counted.input - cached - written,
    outputTokens: counted.output,
    cacheReadInputTokens: cached,
    cacheWriteInputTokens: written,
  };
  const content = [{ reasoningContent: { reasoningText: { text: thinking, signature } } }, { text }];
  const delta = (contentBlockIndex: number, delta: object) => ({
    type: "contentBlockDelta",
    contentBlockIndex,
    delta,
  });
  return {
    whole: { output: { message: { role: "assistant", content } }, stopReason, usage },
    events: [
      { type: "messageStart", role: "assistant" },
      ...pieces(thinking).map((piece) => delta(0, { reasoningContent: { text: piece } })),
      delta(0, { reasoningContent: { signature } }),
      ...pieces(text).map((piece) => delta(1, { text: piece })),
      { type: "messageStop", stopReason },
      { type: "metadata", usage },
    ],
  };
}

/** One message of AWS's binary event stream. */
export function frame(kind: "event" | "exception", type: string, body: object): Buffer {
  const number = (value: number) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const header = (name: string, value: string) =>
    Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]);
  const headers = Buffer.concat([header(":message-type", kind), header(`:${kind}-type`, type)]);
  const payload = Buffer.from(JSON.stringify(body));
  const prelude = Buffer.concat([number(16 + headers.length + payload.length), number(headers.length)]);
  const message = Buffer.concat([prelude, number(crc32(prelude)), headers, payload]);
  return Buffer.concat([message, number(crc32(message))]);
}

export function answerResponse(call: ModelCall, options: ReplyOptions): Response {
  const { text = "", thinking = "Thinking.", ending = "complete" } = options;
  const { uncached, written, read } = call.bill!;
  const output = Math.ceil(text.length / 3);
  const { usage = { input: uncached + written + read, output, cached: read, written } } = options;
  const render = { chat, responses, messages, converse }[call.protocol];
  const { whole, events } = render(call, { text, thinking, signature: sign(call, thinking), ending, usage });
  if (!call.stream || options.plain) return Response.json(whole);

  const sent: Event[] = options.broken ? events.slice(0, 2) : events;
  if (call.path.startsWith("/model/")) {
    const frames = sent.map(({ type, ...rest }) =>
      call.protocol === "converse"
        ? frame("event", type!, rest)
        : frame("event", "chunk", {
            bytes: Buffer.from(JSON.stringify({ type, ...rest })).toString("base64"),
          }),
    );
    return new Response(Buffer.concat(frames), {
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
