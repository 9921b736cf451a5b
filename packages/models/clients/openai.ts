import OpenAI from "openai";
import { Stream } from "openai/streaming";
import * as z from "zod";
import type { ModelSettings } from "../settings.ts";
import { parseAs, readBody } from "../wire/body.ts";
import { chatBody, readChunks, readCompletion } from "../wire/chat.ts";
import { readResult, readResultEvents, responsesBody } from "../wire/responses.ts";
import type { Post, Wire } from "../wire/wire.ts";
import { connect } from "./transport.ts";

/** Each option that is left out would be read from the environment. */
export function openaiClient(
  url: string,
  apiKey: string | undefined,
  headers: ModelSettings["headers"],
): OpenAI {
  return connect(
    { url, headers: { authorization: apiKey ? `Bearer ${apiKey}` : null, ...headers } },
    (options) =>
      new OpenAI({
        ...options,
        apiKey: apiKey ?? "none",
        adminAPIKey: null,
        organization: null,
        project: null,
      }),
  );
}

export function postTo(client: OpenAI): Post {
  return (path, body, signal) => client.post(path, { body, signal }).asResponse();
}

function read(response: Response) {
  // This client sends nothing. It only keeps the SDK's reader from printing an event that it cannot parse.
  const quiet = new OpenAI({ apiKey: "none", logLevel: "off" });
  return readBody(response, (events, controller) => Stream.fromSSEResponse(events, controller, quiet));
}

export function chatWire(post: Post): Wire {
  return async (call, signal) => {
    const { json, events, isDone } = await read(await post("/chat/completions", chatBody(call), signal));
    return json ? readCompletion(json) : readChunks(events, isDone);
  };
}

export function responsesWire(post: Post): Wire {
  return async (call, signal) => {
    const { json, events } = await read(await post("/responses", responsesBody(call), signal));
    return json ? readResult(json) : readResultEvents(events);
  };
}

const Embeddings = z.object({
  data: z.array(z.object({ index: z.number().default(0), embedding: z.array(z.number()).min(1) })),
  usage: z.object({ prompt_tokens: z.number().optional() }).nullish(),
});

export async function embedTexts(
  client: OpenAI,
  model: string,
  input: string[],
  signal: AbortSignal | undefined,
) {
  // By default the SDK asks for base64, and turns floats that come anyway into a short vector of zeros.
  const answer = await client.embeddings.create({ model, input, encoding_format: "float" }, { signal });
  const { data, usage } = parseAs(Embeddings, answer);
  return {
    vectors: data.sort((a, b) => a.index - b.index).map(({ embedding }) => embedding),
    tokens: usage?.prompt_tokens,
  };
}
