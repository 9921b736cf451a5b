import { AnthropicBedrock, AnthropicBedrockMantle } from "@anthropic-ai/bedrock-sdk";
import * as z from "zod";
import type { ModelSettings } from "../settings.ts";
import { parseAs } from "../wire/body.ts";
import { TRANSPORT } from "./transport.ts";

/** Without a key, the clients sign with the AWS credentials of the process: on Lambda, its role. */
export function runtimeClient({ region, baseUrl, apiKey }: ModelSettings): AnthropicBedrock {
  const baseURL = baseUrl ?? `https://bedrock-runtime.${region}.amazonaws.com`;
  return new AnthropicBedrock({ ...TRANSPORT, awsRegion: region, baseURL, apiKey: apiKey ?? null });
}

export function mantleClient({ region, apiKey }: ModelSettings, baseURL: string): AnthropicBedrockMantle {
  return new AnthropicBedrockMantle({ ...TRANSPORT, awsRegion: region, baseURL, apiKey: apiKey ?? null });
}

const Vector = z.array(z.number()).min(1);
const Titan = z.object({ embedding: Vector, inputTextTokenCount: z.number() });
const Cohere = z.object({ embeddings: z.object({ float: z.array(Vector) }) });

/** Bedrock has no common format for embeddings: the body is the vendor's own. */
export async function embedOnBedrock(
  client: AnthropicBedrock,
  model: string,
  text: string,
  signal: AbortSignal | undefined,
) {
  // The client signs any call to the runtime, and without this header it leaves the body as it is.
  const headers = { "anthropic-version": null };
  const invoke = (body: object) =>
    client.post(`/model/${encodeURIComponent(model)}/invoke`, { body, headers, signal });
  if (model.includes("cohere.")) {
    const body = { texts: [text.slice(0, 2048)], input_type: "search_document", embedding_types: ["float"] };
    return { vectors: parseAs(Cohere, await invoke(body)).embeddings.float, tokens: undefined };
  }
  const { embedding, inputTextTokenCount } = parseAs(Titan, await invoke({ inputText: text }));
  return { vectors: [embedding], tokens: inputTextTokenCount };
}
