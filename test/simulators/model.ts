import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "./listen.ts";
import { answerResponse, embeddingResponse } from "./model/answers.ts";
import { errorResponse } from "./model/errors.ts";
import { type ModelCall, Reply, type ReplyOptions, type Script } from "./model/script.ts";

/** What a script returns for anything but a plain answer. */
export const reply = (options: ReplyOptions) => new Reply(options);

const PROTOCOLS: [RegExp, ModelCall["protocol"]][] = [
  [/\/chat\/completions$/, "chat"],
  [/\/responses$/, "responses"],
  [/\/embeddings$/, "embeddings"],
  [/\/v1\/messages$|^\/model\/[^/]+\/invoke/, "messages"],
];

type Content = string | { text?: string; content?: Content }[] | undefined;
const textsOf = (content: Content): string[] =>
  typeof content === "string"
    ? [content]
    : (content ?? []).flatMap((part) => textsOf(part.text ?? part.content));

async function callOf(request: Request): Promise<ModelCall | undefined> {
  const path = new URL(request.url).pathname;
  const protocol = PROTOCOLS.find(([pattern]) => pattern.test(path))?.[1];
  if (!protocol) return undefined;
  const body: ModelCall["body"] = await request.json();
  const inputs = [protocol === "embeddings" ? body.input : (body.inputText ?? body.texts ?? [])].flat();
  return {
    protocol: inputs.length > 0 ? "embeddings" : protocol,
    path,
    model: body.model ?? decodeURIComponent(path.split("/")[2]!),
    text: (inputs.length > 0
      ? inputs
      : [...textsOf(body.system), ...textsOf(body.messages ?? body.input)]
    ).join("\n\n"),
    schemaName: (body.response_format?.json_schema ?? body.text?.format)?.name,
    inputs,
    stream: body.stream === true || path.endsWith("-stream"),
    headers: Object.fromEntries(request.headers),
    body,
  };
}

/**
 * A model server for tests: Chat Completions, Responses, Anthropic's Messages, Bedrock's paths and embeddings.
 * Embeddings are made up from the words unless the script returns `reply(...)` or a `Response`.
 */
export async function startModelServer(script: Script) {
  const calls: ModelCall[] = [];
  const { origin, close } = await listen(async (request) => {
    const call = await callOf(request);
    if (!call) return Response.json({ error: { message: "Not found" } }, { status: 404 });
    calls.push(call);
    const scripted = await server.script(call);
    if (scripted instanceof Response) return scripted;
    const options =
      scripted instanceof Reply
        ? scripted.options
        : { text: typeof scripted === "string" ? scripted : JSON.stringify(scripted) };
    if (options.delayMs) await sleep(options.delayMs, undefined, { ref: false });
    if (options.broken === "hang-up") return undefined;
    if (options.error) return errorResponse(call, options.error, options.retryAfterSeconds);
    return call.protocol === "embeddings" ? embeddingResponse(call, options) : answerResponse(call, options);
  });
  const url = `${origin}/v1`;
  const env = { OPENAI_BASE_URL: url, OPENAI_API_KEY: "test-key", RIFFLE_MODEL: "scripted" };
  /** `url` is for OpenAI's protocols, and `origin` for Anthropic and Bedrock. `script` can be replaced. */
  const server = { url, origin, env, calls, script, close };
  return server;
}
