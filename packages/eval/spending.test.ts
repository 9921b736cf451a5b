import type { Model, ModelRequest } from "@riffle/engine/ports/model";
import { expect, test } from "vitest";
import { Spending } from "./spending.ts";

test("calls side by side wait for room, and stop before one could overdraw", async () => {
  const usage = { inputTokens: 1000, cachedTokens: 0, cacheWriteTokens: 0, outputTokens: 100 };
  const model: Model = {
    ...{ id: "m", name: "m", prices: { input: 1000, output: 10_000 } },
    ask: async () => ({ text: "", ending: "complete", usage }),
  };
  // A call costs $2, and could cost $6.25.
  const limited = new Spending({ amount: 13, inDollars: true, words: "$13" }).limit(model);
  const request = { inputTokens: 1000, maxOutputTokens: 500 } as ModelRequest;
  const calls = await Promise.allSettled(Array.from({ length: 9 }, () => limited.ask(request)));
  expect(calls.filter(({ status }) => status === "fulfilled")).toHaveLength(4);
});
