import { PermanentError, RetryableError } from "@riffle/engine/errors";
import { describe, expect, test, vi } from "vitest";
import { reply } from "../../test/simulators/model.ts";
import { bedrock, failing, KEY, models, request, sent, server } from "../../test/support/model-trial.ts";
import { createModels } from "./create.ts";
import { ModelSettings } from "./settings.ts";

describe.each([
  ["Chat Completions", {}],
  ["Responses", { provider: "openai-responses" }],
  ["Anthropic", { provider: "anthropic" }],
  ["Claude on Bedrock", { ...bedrock, name: "us.anthropic.claude" }],
  ["OpenAI-style on Bedrock", bedrock],
  ["Converse", { ...bedrock, name: "us.amazon.nova" }],
])("%s", (_, settings) => {
  const ask = (signal?: AbortSignal) => models(settings).main.ask(request, signal);

  test.each([false, true])("reads the text and the tokens (plain JSON: %s)", async (plain) => {
    const text = `<think>Hm.</think>\n\`\`\`json\n{"a":"${"é😀".repeat(50)}"}\n\`\`\``;
    server.script = () => reply({ text, plain, usage: { input: 30, output: 7, cached: 20, written: 4 } });
    expect(await ask()).toMatchObject({
      text,
      ending: "complete",
      usage: { inputTokens: 30, outputTokens: 7, cachedTokens: 20, cacheWriteTokens: 4 },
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
      "temperature" in (body.inferenceConfig ?? body) ? reply({ error: { rejects: "temperature" } }) : "{}";
    const chosen = ModelSettings.parse({
      name: "model",
      baseUrl: server.url,
      apiKey: KEY,
      ...settings,
      temperature: 0.2,
    });
    await createModels(chosen).main.ask(request);
    await createModels(chosen).main.ask(request);
    expect(server.calls.map(({ body }) => (body.inferenceConfig ?? body).temperature)).toEqual([
      0.2,
      undefined,
      undefined,
    ]);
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

  test("keeps the base URL's query, sends a gateway's headers and never shows them", async () => {
    const baseUrl = `${"region" in settings ? server.origin : server.url}/?api-version=2025-01&route=a%2Fb`;
    const { main } = models({ ...settings, baseUrl, headers: { "x-gateway": "Token of-the-gateway" } });
    server.script = () => "{}";
    await main.ask(request);
    expect(sent()).toMatchObject({
      search: "?api-version=2025-01&route=a%2Fb",
      path: expect.not.stringContaining("//"),
      headers: { "x-gateway": "Token of-the-gateway" },
    });
    server.script = failing(400, { message: "Who is of-the-gateway?" });
    await expect(main.ask(request)).rejects.toThrow("Who is [key]?");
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
    for (const name of ["OPENAI", "ANTHROPIC"]) vi.stubEnv(`${name}_CUSTOM_HEADERS`, "x-a: from-the-shell");
    server.script = () => "{}";
    await models({ ...settings, apiKey: undefined }).main.ask(request);
    expect(JSON.stringify(sent().headers)).not.toContain("from-the-shell");
    expect(sent().headers.authorization ?? "none").toMatch(
      "region" in settings ? /^AWS4-HMAC-SHA256 Credential=test\// : "none",
    );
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

  test("a separate server gets no key or header of the provider, and no text over the limit", async () => {
    server.script = () => undefined;
    await models({
      provider: "anthropic",
      headers: { authorization: "Bearer of-the-gateway" },
      embeddingName: "embed",
      embeddingBaseUrl: server.url,
    }).embedder!.embed(["é".repeat(9000)]);
    expect([sent().headers.authorization, sent().inputs[0]!.length]).toEqual([undefined, 4000]);
  });
});
