import { PermanentError, RetryableError } from "@riffle/engine/errors";
import { afterEach, expect, test, vi } from "vitest";
import { frame } from "../../test/simulators/model/answers.ts";
import { bedrock, failing, KEY, models, request, sent, server } from "../../test/support/model-trial.ts";

afterEach(() => vi.unstubAllGlobals());

const ask = (name: string, settings = {}) => models({ ...bedrock, name, ...settings }).main.ask(request);

/** Stands the local server in for the Region's runtime. Its Mantle fails as `fetch` does, with this code. */
function inRegion(mantleFailure: string) {
  const send = fetch;
  vi.stubGlobal("fetch", async (url, init) => {
    const { hostname, pathname } = new URL(url);
    if (hostname === "bedrock-runtime.us-east-1.amazonaws.com") return send(server.origin + pathname, init);
    throw new TypeError("fetch failed", { cause: new Error(`${mantleFailure} ${hostname}`) });
  });
  return { baseUrl: undefined };
}

test.each([
  "amazon.nova-pro-v1:0",
  "us.amazon.nova-pro-v1:0",
  "eu.mistral.pixtral-large",
  "apac.amazon.nova-lite",
  "global.openai.gpt",
  "us-gov.meta.llama",
  "arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.meta.llama",
])("%s goes straight to Converse, signed for the runtime", async (name) => {
  server.script = () => "{}";
  expect((await ask(name, inRegion("getaddrinfo ENOTFOUND"))).text).toBe("{}");
  expect(server.calls).toMatchObject([
    {
      protocol: "converse",
      model: expect.stringContaining(name),
      headers: { authorization: expect.stringContaining("/us-east-1/bedrock/aws4_request") },
    },
  ]);
  expect(Object.keys(sent().body)).toEqual(["system", "messages", "inferenceConfig", "outputConfig"]);
});

test.each([
  ["meta.llama3-70b", "converse", "converse"],
  ["arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/abc", "converse", "converse"],
  ["us.openai.gpt", "responses", "/openai/v1/responses"],
])("%s is found when only %s serves it", async (name, served, path) => {
  server.script = ({ protocol }) =>
    protocol === served ? "{}" : failing(400, { message: "Not supported" })();
  expect((await ask(name)).text).toBe("{}");
  expect(sent().path).toContain(path);
  expect(sent().headers.authorization).toContain("/bedrock/aws4_request");
});

test("in a Region with no Mantle the runtime's answer counts, unless Mantle is only down", async () => {
  server.script = ({ model }) =>
    model.startsWith("meta.")
      ? "{}"
      : failing(400, { message: "The provided model identifier is invalid." })();
  const settings = inRegion("getaddrinfo ENOTFOUND");
  const [known, unknown] = await Promise.allSettled([ask("meta.llama", settings), ask("wrong.id", settings)]);
  expect(known.value.text).toBe("{}");
  expect(unknown.reason).toBeInstanceOf(PermanentError);
  expect(unknown.reason.message).toContain("identifier is invalid");

  vi.unstubAllGlobals();
  await expect(ask("qwen.only-on-mantle", inRegion("connect ECONNRESET"))).rejects.toBeInstanceOf(
    RetryableError,
  );
});

test("Converse does without each thing that a model lacks", async () => {
  server.script = ({ body, stream }) => {
    const text = JSON.stringify(body);
    const [, status, message] =
      [
        [stream, 403, "User is not authorized to perform: bedrock:InvokeModelWithResponseStream"],
        [
          text.includes("cachePoint"),
          403,
          "You invoked an unsupported model or your request did not allow prompt caching.",
        ],
        [
          body.outputConfig,
          400,
          "This model doesn't support the outputConfig field. Remove outputConfig and try again.",
        ],
        [
          text.includes("reasoningConfig"),
          400,
          "Malformed input request: extraneous key [reasoningConfig] is not permitted",
        ],
        [body.system, 400, "This model doesn't support system messages."],
        [
          body.inferenceConfig.maxTokens > 5120,
          400,
          "The maximum tokens you requested exceeds the model limit of 5120.",
        ],
      ].find(([applies]) => applies) ?? [];
    return message ? failing(status, { message })() : "{}";
  };
  expect((await ask("us.amazon.nova", { reasoningEffort: "low", apiKey: KEY })).text).toBe("{}");
  expect(server.calls).toHaveLength(7);
  expect(sent().headers.authorization).toBe(`Bearer ${KEY}`);
  expect(sent().body).toEqual({
    messages: [{ role: "user", content: ["Review.", "The change.", "The file."].map((text) => ({ text })) }],
    inferenceConfig: { maxTokens: 5120 },
  });
});

test.each([
  ["an exception", frame("exception", "throttlingException", { message: "Too many tokens, please wait" })],
  ["half a message", frame("event", "messageStop", { stopReason: "end_turn" }).subarray(0, 30)],
])("a stream that ends in %s is asked for again", async (_, end) => {
  const start = frame("event", "contentBlockDelta", { delta: { text: "{" } });
  server.script = () => (server.calls.length > 1 ? "{}" : new Response(Buffer.concat([start, end])));
  expect((await ask("amazon.nova")).text).toBe("{}");
  expect(server.calls.map(({ protocol }) => protocol)).toEqual(["converse", "converse"]);
});
