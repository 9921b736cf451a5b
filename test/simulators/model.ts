import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "./listen.ts";
import { answerResponse, embeddingResponse } from "./model/answers.ts";
import { type CacheRules, PromptCache } from "./model/cache.ts";
import { errorResponse, failureResponse } from "./model/errors.ts";
import { promptOf } from "./model/prompt.ts";
import { objectionTo } from "./model/reasoning.ts";
import { type ModelCall, Reply, type ReplyOptions, type Script } from "./model/script.ts";

/** What a script returns for anything but a plain answer. */
export const reply = (options: ReplyOptions) => new Reply(options);

const PROTOCOLS: [RegExp, ModelCall["protocol"]][] = [
  [/\/chat\/completions$/, "chat"],
  [/\/responses$/, "responses"],
  [/\/embeddings$/, "embeddings"],
  [/\/v1\/messages$|^\/model\/[^/]+\/invoke/, "messages"],
  [/^\/model\/[^/]+\/converse(-stream)?$/, "converse"],
];

async function callOf(request: Request): Promise<ModelCall | undefined> {
  const { pathname: path, search } = new URL(request.url);
  const protocol = PROTOCOLS.find(([pattern]) => pattern.test(path))?.[1];
  if (!protocol) return undefined;
  const body: ModelCall["body"] = await request.json();
  const inputs = [protocol === "embeddings" ? body.input : (body.inputText ?? body.texts ?? [])].flat();
  const blocks = inputs.length > 0 ? [] : promptOf({ protocol, model: "", body }).blocks;
  const texts = [...inputs, ...blocks.flatMap(({ text, reasoning }) => (reasoning ? [] : text))];
  return {
    protocol: inputs.length > 0 ? "embeddings" : protocol,
    path,
    search,
    model: body.model ?? decodeURIComponent(path.split("/")[2]!),
    text: texts.join("\n\n"),
    schemaName: (body.response_format?.json_schema ?? body.text?.format)?.name,
    inputs,
    stream: body.stream === true || path.endsWith("-stream"),
    headers: Object.fromEntries(request.headers),
    body,
  };
}

/**
 * A model server for tests: Chat Completions, Responses, Anthropic's Messages, Bedrock's Converse and embeddings.
 * Embeddings are made up from the words unless the script returns `reply(...)` or a `Response`.
 * Each protocol is billed by its vendor's cache rules, unless `rules` names others.
 */
export async function startModelServer(script: Script, rules?: CacheRules) {
  const cache = new PromptCache();
  const calls: ModelCall[] = [];
  const { origin, close } = await listen(async (request) => {
    const call = await callOf(request);
    if (!call) return Response.json({ error: { message: "Not found" } }, { status: 404 });
    calls.push(call);
    const isPrompt = call.protocol !== "embeddings";
    call.objection = isPrompt ? objectionTo(call) : undefined;
    if (call.objection) return failureResponse(call, [400, "invalid_request_error", call.objection]);
    const vendor = call.protocol === "chat" || call.protocol === "responses" ? "openai" : "anthropic";
    const charge = isPrompt ? cache.charge(promptOf(call), rules ?? vendor) : undefined;
    call.bill = charge?.bill;
    const scripted = await server.script(call);
    if (scripted instanceof Response) return scripted;
    const options =
      scripted instanceof Reply
        ? scripted.options
        : { text: typeof scripted === "string" ? scripted : JSON.stringify(scripted) };
    if (options.delayMs) await sleep(options.delayMs, undefined, { ref: false });
    if (options.broken === "hang-up") return undefined;
    if (options.error) return errorResponse(call, options.error, options.retryAfterSeconds);
    charge?.begin();
    return isPrompt ? answerResponse(call, options) : embeddingResponse(call, options);
  });
  const url = `${origin}/v1`;
  const env = { OPENAI_BASE_URL: url, OPENAI_API_KEY: "test-key", RIFFLE_MODEL: "scripted" };
  /** `url` is for OpenAI's protocols, and `origin` for Anthropic and Bedrock. `script` can be replaced. */
  const server = { url, origin, env, calls, cache, script, close };
  return server;
}
