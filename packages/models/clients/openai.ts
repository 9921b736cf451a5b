import OpenAI from "openai";
import { Stream } from "openai/streaming";
import * as z from "zod";
import { parseAs, readBody } from "../wire/body.ts";
import { chatBody, readChunks, readCompletion } from "../wire/chat.ts";
import { readResult, readResultEvents, responsesBody } from "../wire/responses.ts";
import type { Wire } from "../wire/wire.ts";
import { TRANSPORT } from "./transport.ts";

/** Each option that is left out would be read from the environment. */
export function openaiClient(baseURL: string, apiKey: string | undefined): OpenAI {
  return new OpenAI({
    ...TRANSPORT,
    baseURL,
    apiKey: apiKey ?? "none",
    adminAPIKey: null,
    organization: null,
    project: null,
    defaultHeaders: { authorization: apiKey ? `Bearer ${apiKey}` : null },
  });
}

async function post(client: OpenAI, path: string, body: object, signal: AbortSignal | undefined) {
  const response = await client.post(path, { body, signal }).asResponse();
  return readBody(response, (events, controller) => Stream.fromSSEResponse(events, controller, client));
}

export function chatWire(client: OpenAI): Wire {
  return async (call, signal) => {
    const { json, events, isDone } = await post(client, "/chat/completions", chatBody(call), signal);
    return json ? readCompletion(json) : readChunks(events, isDone);
  };
}

export function responsesWire(client: OpenAI): Wire {
  return async (call, signal) => {
    const { json, events } = await post(client, "/responses", responsesBody(call), signal);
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
