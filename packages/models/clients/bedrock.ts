import { AnthropicBedrock, AnthropicBedrockMantle } from "@anthropic-ai/bedrock-sdk";
import { decodeText } from "@riffle/engine/text/lines";
import { EventStreamCodec } from "@smithy/core/event-streams";
import * as z from "zod";
import type { ModelSettings } from "../settings.ts";
import { brokenOff, embeddedError, parseAs, parseJson } from "../wire/body.ts";
import { converseBody, readConverse, readConverseEvents } from "../wire/converse.ts";
import type { Post, Wire } from "../wire/wire.ts";
import { awsCredentials } from "./aws-credentials.ts";
import { connect } from "./transport.ts";

function accessOf({ region, apiKey }: ModelSettings) {
  const credentials = awsCredentials();
  return { awsRegion: region, apiKey: apiKey ?? null, providerChainResolver: async () => credentials };
}

/** Anthropic's client signs any call to the runtime, so it serves every vendor's models. */
export function runtimeClient(settings: ModelSettings): AnthropicBedrock {
  const url = settings.baseUrl ?? `https://bedrock-runtime.${settings.region}.amazonaws.com`;
  return connect({ url, headers: settings.headers }, ({ fetch, ...options }) => {
    // The client would read any event stream as Claude's, and drop the events of Converse.
    const keepingConverse: typeof fetch = async (url, init) => {
      const response = await fetch(url, init);
      const isConverse = response.ok && String(url).includes("/converse-stream");
      return isConverse ? new Response(response.body) : response;
    };
    return new AnthropicBedrock({ ...options, ...accessOf(settings), fetch: keepingConverse });
  });
}

export function mantleClient(settings: ModelSettings, url: string): AnthropicBedrockMantle {
  return connect(
    { url, path: "/anthropic", headers: settings.headers },
    (options) => new AnthropicBedrockMantle({ ...options, ...accessOf(settings) }),
  );
}

/** With `anthropic-version` set, the client would add Claude's fields to another vendor's body. */
export function postToRuntime(client: AnthropicBedrock, prefix: string): Post {
  const headers = { "anthropic-version": null };
  return (path, body, signal) => client.post(prefix + path, { body, headers, signal }).asResponse();
}

const postToModel = (client: AnthropicBedrock, model: string) =>
  postToRuntime(client, `/model/${encodeURIComponent(model)}`);

const codec = new EventStreamCodec(decodeText, (text) => Buffer.from(text));

/** Each message of AWS's event stream starts with its length, in four bytes. */
function* eventsIn(bytes: Buffer): Generator<unknown> {
  for (let rest = bytes; rest.length > 0; ) {
    if (rest.length < 4 || rest.readUInt32BE() > rest.length) throw brokenOff();
    const { headers, body } = codec.decode(rest.subarray(0, rest.readUInt32BE()));
    const event = parseJson(decodeText(body));
    const type = headers[":exception-type"]?.value;
    if (type) throw embeddedError({ type, event });
    yield event;
    rest = rest.subarray(rest.readUInt32BE());
  }
}

export function converseWire(client: AnthropicBedrock): Wire {
  return async (call, signal) => {
    const action = call.without.has("stream") ? "/converse" : "/converse-stream";
    const response = await postToModel(client, call.model)(action, converseBody(call), signal);
    const bytes = Buffer.from(await response.arrayBuffer());
    // An event stream starts with a length whose first byte is 0. Anything else is plain JSON.
    return bytes[0] ? readConverse(parseJson(decodeText(bytes))) : readConverseEvents([...eventsIn(bytes)]);
  };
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
  const invoke = async (body: object) => (await postToModel(client, model)("/invoke", body, signal)).json();
  if (model.includes("cohere.")) {
    const body = { texts: [text.slice(0, 2048)], input_type: "search_document", embedding_types: ["float"] };
    return { vectors: parseAs(Cohere, await invoke(body)).embeddings.float, tokens: undefined };
  }
  const { embedding, inputTextTokenCount } = parseAs(Titan, await invoke({ inputText: text }));
  return { vectors: [embedding], tokens: inputTextTokenCount };
}
