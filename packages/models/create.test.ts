import { PermanentError, RetryableError } from "@riffle/engine/errors";
import { afterAll, afterEach, describe, expect, test, vi } from "vitest";
import { reply, startModelServer } from "../../test/simulators/model.ts";
import { createModels } from "./create.ts";
import { ModelSettings } from "./settings.ts";

const KEY = "dummy-key-123";
const server = await startModelServer(() => "{}");
afterAll(server.close);
afterEach(() => {
  server.calls.length = 0;
  vi.unstubAllEnvs();
});

const request = {
  purpose: "find" as const,
  system: "Review.",
  shared: "The change.",
  prompt: "The file.",
  schema: { name: "answer", json: { type: "object", properties: {} } },
  inputTokens: 10,
  maxOutputTokens: 16_000,
};

/** What is learned about a model is kept by name, so each test gets a new one. */
let serial = 0;
function models({ name = "model", ...settings }: Record<string, unknown> = {}, overrides = {}) {
  return createModels(
    ModelSettings.parse({ name: `${name}-${serial++}`, baseUrl: server.url, apiKey: KEY, ...settings }),
    overrides,
  );
}
const bedrock = { provider: "bedrock", region: "us-east-1", baseUrl: server.origin, apiKey: undefined };
const failing = (status: number, body: unknown) => () => Response.json(body, { status });
const sent = () => server.calls.at(-1)!;

describe.each([
  ["Chat Completions", {}],
  ["Responses", { provider: "openai-responses" }],
  ["Anthropic", { provider: "anthropic" }],
  ["Claude on Bedrock", { ...bedrock, name: "us.anthropic.claude" }],
  ["OpenAI-style on Bedrock", bedrock],
])("%s", (_, settings) => {
  const ask = (signal?: AbortSignal) => models(settings).main.ask(request, signal);

  test.each([false, true])("reads the text and the tokens (plain JSON: %s)", async (plain) => {
    const text = `<think>Hm.</think>\n\`\`\`json\n{"a":"${"é😀".repeat(50)}"}\n\`\`\``;
    server.script = () => reply({ text, plain, usage: { input: 30, output: 7, cached: 20 } });
    expect(await ask()).toEqual({
      text,
      ending: "complete",
      usage: { inputTokens: 30, outputTokens: 7, cachedTokens: 20 },
    });
    expect(sent()).toMatchObject({
      stream: true,
      text: expect.stringMatching(/^Review\.\s+The change\.\s+The file\.$/),
    });
    expect(JSON.stringify(sent().body)).not.toMatch(/temperature|reasoning|effort|prompt_cache/);
  });

  test.each([
    [{ ending: "cut-off" }, "cut-off"],
    [{ ending: "refused" }, "refused"],
    [{ error: "overflow" }, "overflow"],
  ] as const)("%j is no complete answer", async (options, ending) => {
    server.script = () => reply(options);
    expect((await ask()).ending).toBe(ending);
  });

  test("drops a rejected parameter and remembers it in the next job", async () => {
    server.script = ({ body }) =>
      "temperature" in body ? reply({ error: { rejects: "temperature" } }) : "{}";
    const chosen = ModelSettings.parse({
      name: "model",
      baseUrl: server.url,
      apiKey: KEY,
      ...settings,
      temperature: 0.2,
    });
    await createModels(chosen).main.ask(request);
    await createModels(chosen).main.ask(request);
    expect(server.calls.map(({ body }) => body.temperature)).toEqual([0.2, undefined, undefined]);
  });

  test("repeats a stream that broke off", async () => {
    server.script = () => reply({ text: "{}", broken: server.calls.length === 1 ? "half-way" : undefined });
    expect((await ask()).text).toBe("{}");
    expect(server.calls).toHaveLength(2);
  });

  test.each([
    [0, 4],
    [600, 1],
  ])("a throttle of %i s gets %i attempts and is retryable", async (retryAfterSeconds, attempts) => {
    server.script = () => reply({ error: "throttle", retryAfterSeconds });
    const error = await ask().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(RetryableError);
    expect([error.retryAfterMs, server.calls.length]).toEqual([retryAfterSeconds * 1000, attempts]);
  });

  test.each(["quota", "key"] as const)("a bad %s is permanent at once and shows no key", async (kind) => {
    server.script = () => reply({ error: kind });
    const error = await ask().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(PermanentError);
    expect(error.message).toMatch(/_API_KEY|AWS credentials/);
    expect(`${error.stack} ${error.cause}`).not.toMatch(/dummy-key|Signature/);
    expect(server.calls).toHaveLength(1);
  });

  test("stops on an abort", async () => {
    const controller = new AbortController();
    server.script = () => {
      controller.abort(new Error("superseded"));
      return reply({ delayMs: 60_000 });
    };
    await expect(ask(controller.signal)).rejects.toThrow("superseded");
  });

  test("takes no key or host from the environment", async () => {
    for (const name of [
      "OPENAI_API_KEY",
      "OPENAI_ADMIN_KEY",
      "OPENAI_ORG_ID",
      "ANTHROPIC_API_KEY",
      "ANTHROPIC_AUTH_TOKEN",
      "AWS_BEARER_TOKEN_BEDROCK",
    ]) {
      vi.stubEnv(name, "from-the-shell");
    }
    for (const name of ["OPENAI", "ANTHROPIC", "ANTHROPIC_BEDROCK", "AWS_BEDROCK"])
      vi.stubEnv(`${name}_BASE_URL`, "http://127.0.0.1:1");
    server.script = () => "{}";
    await models({ ...settings, apiKey: undefined }).main.ask(request);
    expect(JSON.stringify(sent().headers)).not.toContain("from-the-shell");
    expect(sent().headers.authorization ?? "none").toMatch(
      "region" in settings ? /^AWS4-HMAC-SHA256 Credential=test\// : "none",
    );
  });
});

describe("servers that differ", () => {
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
});

test.each([
  [{ openaiExtensions: true }, "prompt_cache_breakpoint"],
  [{ provider: "openai-responses", openaiExtensions: true }, "prompt_cache_breakpoint"],
  [{ provider: "anthropic" }, "cache_control"],
])("%j marks the end of the shared part for the cache, unless that is rejected", async (settings, field) => {
  server.script = ({ body }) =>
    JSON.stringify(body).includes(field) ? reply({ error: { rejects: field } }) : "{}";
  await models(settings).main.ask(request);
  const { messages, input } = server.calls[0]!.body;
  expect((messages ?? input).at(-1).content.map((part) => [part.text.trim(), field in part])).toEqual([
    ["The change.", true],
    ["The file.", false],
  ]);
  expect(server.calls).toHaveLength(2);
});

test("a repository chooses only what the operator allows, and raises no cap", async () => {
  server.script = () => "{}";
  const used = async (settings: object, overrides: object) => {
    await models({ ...settings }, overrides).main.ask(request);
    return [sent().model.replace(/-\d+$/, ""), sent().body.max_tokens];
  };
  expect(await used({}, { modelName: "dear", maxTokens: 600 })).toEqual(["model", 8192]);
  expect(
    await used({ allowedNames: ["dear"], maxTokens: 9000 }, { modelName: "dear", maxTokens: 99_000 }),
  ).toEqual(["dear", 9000]);
  expect(await used({ allowedNames: ["*"] }, { provider: "google", modelName: "dear" })).toEqual([
    "model",
    16_000,
  ]);
});

describe("embeddings", () => {
  test.each([
    ["embed", {}, 3],
    ["amazon.titan-embed-text-v2:0", bedrock, 3],
    ["cohere.embed-v4", bedrock, 3],
    ["embed", {}, 250],
  ])("%s keeps the order", async (embeddingName, settings, count) => {
    server.script = ({ inputs }) => reply({ vectors: inputs.map((text) => [Number(text), 1]) });
    const texts = Array.from({ length: count }, (_, at) => (at ? String(at) : ""));
    const { vectors, tokens } = await models({ ...settings, embeddingName }).embedder!.embed(texts);
    expect(vectors).toEqual(texts.map((_, at) => [at, 1]));
    expect(tokens).toBeGreaterThan(0);
    expect(sent().body).not.toHaveProperty("anthropic_version");
  });

  test("a separate server gets no provider key, and no text over the limit", async () => {
    server.script = () => undefined;
    await models({
      provider: "anthropic",
      embeddingName: "embed",
      embeddingBaseUrl: server.url,
    }).embedder!.embed(["é".repeat(9000)]);
    expect([sent().headers.authorization, sent().inputs[0]!.length]).toEqual([undefined, 4000]);
  });
});
