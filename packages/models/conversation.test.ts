import { inputCost } from "@riffle/engine/ports/model";
import { describe, expect, test, vi } from "vitest";
import { billRequests, startBilling } from "../../test/simulators/model/billing.ts";
import { reply } from "../../test/simulators/model.ts";
import { bedrock, failing, models, request, sent, server } from "../../test/support/model-trial.ts";
import { batchLine } from "./batch.ts";

const user = (text: string, cache = true) => ({ role: "user", text, cache });
const [START, CODE] = [user("start ".repeat(1000)), user("code ".repeat(1200))];
const bills = () => server.calls.map(({ bill }) => bill);
const total = ({ uncached, written, read }) => uncached + written + read;

const CHAT = ["Chat Completions", { openaiExtensions: true }];
const SIGNING = [
  ["Responses", { provider: "openai-responses", openaiExtensions: true }],
  ["Anthropic", { provider: "anthropic" }],
  ["Claude on Bedrock", { ...bedrock, name: "us.anthropic.claude" }],
  ["Converse", { ...bedrock, name: "us.amazon.nova" }],
];

function converse(settings) {
  const { main } = models(settings);
  const ask = (turns, rest = {}) => main.ask({ ...request, turns, ...rest });
  /** The turns with the answer to them, which has been through a store. */
  const answered = async (turns) => {
    const { text, reasoning } = JSON.parse(JSON.stringify(await ask(turns)));
    return [...turns, { role: "assistant", text, reasoning }];
  };
  server.script = () => "{}";
  return { ask, answered };
}

describe.each([CHAT, ...SIGNING])("the cache of %s", (_, settings) => {
  test("each round reads all of the last, and branches read the start that they share", async () => {
    const { ask, answered } = converse(settings);
    let turns = await answered([START, CODE, user("Find.")]);
    for (let round = 0; round < 6; round++) turns = await answered([...turns, user(`Look-up ${round}`)]);
    const rounds = bills();
    expect(rounds.map(({ read }) => read)).toEqual([0, ...rounds.slice(0, -1).map(total)]);

    const { usage } = await ask([START, CODE, user("Verify.", false)]);
    expect(sent().bill).toMatchObject({ written: 0, uncached: 3 });
    expect(inputCost(usage)).toBe(sent().bill.billed);
    const other = await ask([START, user("other ".repeat(500)), user("Find.", false)]);
    expect(other.usage).toMatchObject({ cachedTokens: 2003, cacheWriteTokens: sent().bill.written });
    expect(other.usage.cacheWriteTokens).toBeGreaterThanOrEqual(1000);
    expect(server.calls).toHaveLength(9);
  });

  test("a round of more blocks than the look-back still reads the last", async () => {
    const { ask, answered } = converse(settings);
    const turns = await answered([START, CODE, user("Find.")]);
    await ask([...turns, ...Array.from({ length: 30 }, (_, at) => user(`Look-up ${at}`))]);
    expect(sent().bill.read).toBe(total(bills()[0]));
  });

  test("nothing is written without a mark, or below the minimum", async () => {
    const { ask } = converse(settings);
    await ask([user(START.text, false), user(CODE.text, false)]);
    await ask([user("Short."), user(CODE.text, false)]);
    expect(bills().map(({ written }) => written)).toEqual([0, 0]);
  });

  test("another schema or other instructions read nothing", async () => {
    const { ask } = converse(settings);
    for (const rest of [
      {},
      { system: "Verify." },
      { schema: { name: "answer", json: { type: "object" } } },
      {},
    ])
      await ask([START, user("Go.", false)], rest);
    expect(bills().map(({ read }) => read)).toEqual([0, 0, 0, 2003]);
  });

  test("empty turns are left out, and their marks kept", async () => {
    const { ask } = converse(settings);
    await ask([user(""), { role: "assistant", text: "" }, user("Again.", false)], { system: START.text });
    expect(bills()).toMatchObject([{ written: 2000, uncached: 2 }]);
  });
});

describe.each(SIGNING)("the reasoning of %s", (_, settings) => {
  const thinking = "Let me see. ".repeat(20);

  test.each([false, true])("goes back whole (plain JSON: %s)", async (plain) => {
    const { ask, answered } = converse(settings);
    server.script = () => reply({ text: "{}", thinking, plain });
    await ask([...(await answered([user("Find.")])), user("More.")]);
    expect(server.calls.map(({ objection }) => objection)).toEqual([undefined, undefined]);
    expect(JSON.stringify(sent().body)).toContain(thinking);
    if (sent().protocol === "responses") expect(sent().body.input[3].phase).toBe("final_answer");
  });

  test("is left out of one call when the provider rejects it", async () => {
    const { ask, answered } = converse(settings);
    const turns = [...(await answered([user("Find.")])), user("More.")];
    const altered = JSON.parse(JSON.stringify(turns).replace("Thinking.", "Altered."));
    expect((await ask(altered)).ending).toBe("complete");
    await ask(turns);
    expect(server.calls.map(({ objection }) => Boolean(objection))).toEqual([false, true, false, false]);
    expect(JSON.stringify(sent().body)).toContain("Thinking.");
  });
});

test("Claude rejects reasoning whose start has changed", async () => {
  const { ask, answered } = converse({ provider: "anthropic" });
  const [, answer] = await answered([user("Find.")]);
  await ask([user("Verify."), answer, user("More.")]);
  expect(server.calls[1].objection).toContain("signature");
});

test("a server without a system role gets alternating turns, each request starting with the last", async () => {
  const { ask, answered } = converse({});
  server.script = ({ body }) =>
    body.messages[0].role === "system"
      ? failing(400, { message: "Conversation roles must alternate" })()
      : "{}";
  await ask([...(await answered([user("A"), user("B")])), user("C"), user("D")]);
  expect(sent().body.messages).toEqual([
    ...server.calls[1].body.messages,
    { role: "assistant", content: "{}" },
    { role: "user", content: "C\n\nD" },
  ]);
});

test.each([
  [{ name: "azure/gpt-5.6" }, [false, false]],
  [{ name: "alias" }, [true, false]],
  [{ name: "gpt-5.6", openaiExtensions: false }, [true, true]],
])("behind a gateway, %j pays for writes that nobody asked for: %j", async (settings, paid) => {
  const { ask } = converse(settings);
  for (const { text } of [START, CODE]) await ask([user(text, false)]);
  expect(bills().map(({ written }) => written > 0)).toEqual(paid);
});

test("a gateway that rejects the cache fields without naming them still answers", async () => {
  const { ask } = converse({ name: "gpt-5.6" });
  server.script = ({ body }) =>
    body.prompt_cache_options ? failing(400, { message: "Bad request" })() : "{}";
  expect((await ask([START])).ending).toBe("complete");
});

test("a batch holds the whole conversation, and turns paid writes off", () => {
  const turns = [user("A"), { role: "assistant", text: "{}" }, user("B")];
  const { body } = JSON.parse(batchLine("id", "gpt-5.6", { ...request, turns }));
  expect(body.messages.map(({ content }) => content)).toEqual(["Review.", "A", "{}", "B"]);
  expect(body.prompt_cache_options).toEqual({ mode: "explicit" });
});

test("requests side by side both write, and an entry expires", async () => {
  const { ask } = converse({ provider: "anthropic" });
  server.script = async () => {
    await vi.waitUntil(() => server.calls.length >= 2, { timeout: 30_000, interval: 5 });
    return "{}";
  };
  await Promise.all([ask([START]), ask([START])]);
  await ask([START]);
  server.cache.now = () => Date.now() + 301_000;
  await ask([START]).finally(() => Object.assign(server.cache, { now: Date.now }));
  expect(bills().map(({ read }) => read)).toEqual([0, 0, 2003, 0]);
});

test.each(["anthropic", "openai"])("requests are billed by %s's rules with no server", (rules) => {
  const [first, second] = billRequests(
    ["Find.", "Verify."].map((task) => ({ ...request, turns: [START, CODE, user(task, false)] })),
    rules,
  );
  expect(first.written).toBeGreaterThan(2200);
  expect(second).toMatchObject({ read: first.written, written: 0 });

  const bill = startBilling(rules);
  const reads = ["Find.", "Verify.", "Find."].map(
    (system) => bill({ ...request, system, turns: [CODE] }).read,
  );
  expect(reads.map(Boolean)).toEqual([false, false, true]);
});
