import { expect, test } from "vitest";
import * as z from "zod";
import { scriptedModels } from "../../../test/support/scripted-answers.ts";
import { textsOf } from "../ports/model.ts";
import { clip } from "../text/lines.ts";
import { Gateway } from "./gateway.ts";

const gatewayTo = (models) => new Gateway({ models, mask: (text) => text, tokenBudget: 100_000 });
const about = (text: string) =>
  ({ purpose: "find", system: text, turns: [{ role: "user", text }], schema: z.object({}) }) as const;

test("half of an emoji reaches neither a model nor an embedder", async () => {
  const models = scriptedModels(() => ({}));
  const embedded: string[] = [];
  const embed = async (texts: string[]) => ({ vectors: [[1]], tokens: embedded.push(...texts) });
  const gateway = gatewayTo({ ...models, embedder: { id: "embedder", embed } });
  const text = clip("😀😀😀", 4);
  await gateway.ask(about(text));
  await gateway.embed([text]);
  expect([...textsOf(models.requests[0]), ...embedded]).toEqual(Array(3).fill("😀\ufffd…"));
});

test.each([
  ["main", "verifier"],
  ["verifier", "main"],
] as const)("part of the cost is not shown as the total (%s, then %s)", async (...order) => {
  const { main } = scriptedModels(() => ({}));
  const gateway = gatewayTo({ main: { ...main, prices: { input: 1, output: 1 } }, verifier: main });
  for (const model of order) await gateway.ask({ ...about("text"), model });
  expect(gateway.meter.usage.modelCalls).toBe(2);
  expect(gateway.meter.usage.dollars).toBeUndefined();
});
