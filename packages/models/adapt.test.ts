import { describe, expect, test } from "vitest";
import { reply } from "../../test/simulators/model.ts";
import { bedrock, failing, KEY, models, request, sent, server } from "../../test/support/model-trial.ts";

test("the cap takes its old name, and the new one after a rejection", async () => {
  server.script = ({ body }) => (body.max_tokens ? reply({ error: { rejects: "max_tokens" } }) : "{}");
  await models().main.ask(request);
  expect(server.calls.map(({ body }) => [body.max_tokens, body.max_completion_tokens])).toEqual([
    [16_000, undefined],
    [undefined, 16_000],
  ]);
});

test("a schema falls back to JSON mode, then to the prompt, on Gemini's arrays", async () => {
  const rejection = failing(400, [{ error: { code: 400, message: 'Unknown name "response_format"' } }]);
  server.script = ({ body }) => (body.response_format ? rejection() : "{}");
  await models().main.ask(request);
  expect(server.calls.map(({ body }) => body.response_format?.type)).toEqual([
    "json_schema",
    "json_object",
    undefined,
  ]);
  expect(server.calls[1]!.text).toContain("JSON");
});

test.each([
  ["max_tokens is too large: 16000. This model supports at most 4096 completion tokens.", 4096],
  ["max_tokens: 16000 > 8192, which is the maximum allowed number of output tokens", 8192],
  [
    "This model's maximum context length is 8192 tokens. However, you requested 16010 tokens (10 in the messages, 16000 in the completion).",
    8179,
  ],
])("the cap shrinks after: %s", async (message, cap) => {
  server.script = ({ body }) => (body.max_tokens > cap ? failing(400, { message })() : "{}");
  expect((await models().main.ask(request)).ending).toBe("complete");
  expect(sent().body.max_tokens).toBe(cap);
});

test.each([
  [500, { error: { type: "exceed_context_size_error", n_ctx: 4096 } }, "overflow"],
  [
    429,
    { error: { code: "rate_limit_exceeded", message: "Request too large: Limit 30000, Requested 41000" } },
    "overflow",
  ],
  [400, { error: { code: "content_filter", message: "The response was filtered" } }, "refused"],
])("%i %j is %s", async (status, body, ending) => {
  server.script = failing(status, body);
  expect((await models().main.ask(request)).ending).toBe(ending);
});

test("Gemini's exceeded quota is a throttle with a wait", async () => {
  server.script = failing(429, [
    { error: { message: "You exceeded your current quota", details: [{ retryDelay: "47s" }] } },
  ]);
  await expect(models().main.ask(request)).rejects.toMatchObject({ retryAfterMs: 47_000 });
});

test.each([
  [4096, 5000, "overflow"],
  [2050, 9000, "overflow"],
  [3000, 9000, "overflow"],
  [8200, 9000, "complete"],
  [100, 9000, "complete"],
])("a server that counts %i of our %i tokens: %s", async (input, inputTokens, ending) => {
  server.script = () => reply({ text: "{}", usage: { input, output: 1 } });
  expect((await models().main.ask({ ...request, inputTokens })).ending).toBe(ending);
});

describe.each(["openai", "openai-responses"])("with %s, a model's thoughts", (provider) => {
  const draft = 'Hm. {"findings":[]}';
  test.each([
    ["are the answer when there is no other", { text: "", thinking: draft }, draft],
    ["are read from plain JSON too", { text: "\n", thinking: draft, plain: true }, draft],
    ["never replace an answer", { text: "{}", thinking: draft }, "{}"],
    ["are no answer when they go on after a draft", { text: "", thinking: `${draft}\nBut wait` }, ""],
  ])("%s", async (_, options, text) => {
    server.script = () => reply(options);
    expect((await models({ provider }).main.ask(request)).text).toBe(text);
  });
});

test("a bare answer with no usage still counts", async () => {
  server.script = () => new Response('{"choices":[{"message":{"content":"{}"}}]}');
  expect(await models().main.ask(request)).toMatchObject({
    ending: "complete",
    usage: { inputTokens: 10, outputTokens: 1 },
  });
});

test.each([
  () => new Response("<html>Sign in</html>"),
  () => Response.json({ ok: true }),
  () => Response.redirect(`${server.origin}/elsewhere/chat/completions`, 307),
])("another kind of server names the endpoint's setting", async (script) => {
  server.script = script;
  await expect(models().main.ask(request)).rejects.toThrow("OPENAI_BASE_URL");
  expect(server.calls).toHaveLength(1);
});

test("a key that the server quotes is masked", async () => {
  server.script = failing(400, { error: { message: `No route for ${KEY}` } });
  await expect(models().main.ask(request)).rejects.toThrow("No route for [key]");
});

test("Bedrock's protocol is found once", async () => {
  server.script = ({ protocol }) =>
    protocol === "chat"
      ? failing(400, { error: { message: "The model does not support this API" } })()
      : "{}";
  const { main } = models(bedrock);
  await main.ask(request);
  await main.ask(request);
  expect(server.calls.map(({ path }) => path)).toEqual([
    "/openai/v1/chat/completions",
    "/openai/v1/responses",
    "/openai/v1/responses",
  ]);
});

test("Claude moves to Mantle when the runtime does not know it", async () => {
  server.script = ({ path }) =>
    path.startsWith("/model/")
      ? failing(400, { message: "The provided model identifier is invalid." })()
      : "{}";
  await models({ ...bedrock, name: "anthropic.claude" }).main.ask(request);
  expect(sent()).toMatchObject({
    path: "/anthropic/v1/messages",
    headers: { authorization: expect.stringContaining("/bedrock-mantle/") },
  });
});

test("a call outlasts the time that fetch waits for headers", async () => {
  server.script = () => reply({ text: "{}", delayMs: 1600 });
  const slot = Symbol.for("undici.globalDispatcher.1");
  await fetch(server.origin);
  const usual = globalThis[slot];
  globalThis[slot] = new usual.constructor({ headersTimeout: 100 });
  const plain = fetch(`${server.url}/chat/completions`, { method: "POST", body: '{"model":"m"}' }).catch(
    (error) => error.cause.code,
  );
  const answer = await models()
    .main.ask(request)
    .finally(() => Reflect.set(globalThis, slot, usual));
  expect([await plain, answer.text]).toEqual(["UND_ERR_HEADERS_TIMEOUT", "{}"]);
});
