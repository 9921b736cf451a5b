import { expect, it } from "vitest";
import { coupons, GUIDED, guide } from "../../../test/scenarios/guided-change.ts";
import { CLEAN, LOOP } from "../../../test/scenarios/shop.ts";
import { Branch, numberedLines } from "../../../test/support/engine.ts";
import {
  listedLines,
  purposeOf,
  scriptedAnswer,
  scriptedModels,
  sectionOf,
} from "../../../test/support/scripted-answers.ts";

/** A finder whose answer ends in `tail`, where its closing brace would be. */
function endingIn(tail: string, ending = "complete") {
  const models = scriptedModels((prompt) => {
    const answer = JSON.stringify(scriptedAnswer(prompt, [LOOP]));
    return purposeOf(prompt) === "find" ? `${answer.slice(0, -1)}${tail}` : answer;
  });
  const ask = async (request) => {
    const answer = await models.main.ask(request);
    return request.purpose === "find" ? { ...answer, ending } : answer;
  };
  return { ...models, main: { ...models.main, ask } };
}

it.each([
  ["}"],
  [',"walkthrough":null}'],
  [',"walkthrough":"Read the cart."}'],
  [
    ',"walkthrough":[7,null,{"purpose":{},"paths":"src/cart.js"},{"purpose":"x","paths":[{},"no.js"],"attention":3}]}',
  ],
  [',"walkthrough":[{"purpose":"x","attention":[{"path","line"]}'],
  ['}\n{"walkthrough":[{"purpose":"x","paths":[],"attention":[{"path":"a","line":1,"why":"b"}]}]}'],
  [',"walkthrough":[{"purpose":"and on and on', "cut-off"],
])("loses no finding and spends no call on an answer that ends in %j", async (tail, ending = undefined) => {
  const models = endingIn(tail, ending);
  expect(await new Branch(CLEAN, GUIDED).review(models)).toMatchObject({
    status: "complete",
    findings: [{ title: LOOP.title }],
    walkthrough: [],
    usage: { modelCalls: 3 },
  });
});

it("does not take an answer for whole when findings follow its broken walkthrough", async () => {
  const text = '{"findings":[],"walkthrough":[{"purpose":],"findings":[{"title":"Lost","quote":"sum';
  expect((await new Branch(CLEAN, GUIDED).review(scriptedModels(() => text))).status).toBe("inconclusive");
});

it("covers every chunk, each file once, with few places to look at", async () => {
  const files = Object.fromEntries(
    Array.from({ length: 8 }, (_, n) => [`part${n}/code.js`, numberedLines(1500, `name${n}x`)]),
  );
  const models = scriptedModels((prompt) => {
    const [{ path }] = listedLines(prompt);
    const attention = [1, 2].map((line) => ({ path, line, why: "Odd." }));
    return {
      findings: [],
      walkthrough: [{ purpose: `Around ${path}`, paths: Object.keys(files), attention }],
    };
  });
  const { plan, walkthrough } = await new Branch(CLEAN, files).review(models);
  expect(plan.chunks.length).toBeGreaterThan(2);
  expect(walkthrough).toHaveLength(plan.chunks.length);
  expect(walkthrough.flatMap(({ paths }) => paths).sort()).toEqual(Object.keys(files));
  expect(walkthrough.flatMap(({ attention }) => attention)).toHaveLength(5);
  expect(
    new Set(models.requests.map(({ system, turns, schema }) => JSON.stringify([system, turns[0], schema])))
      .size,
  ).toBe(1);
});

it("keeps a reworded step in its place, and the steps that a later answer leaves out", async () => {
  const branch = new Branch(CLEAN, GUIDED);
  const first = await branch.review(scriptedModels((prompt) => guide(prompt, [])));
  const models = scriptedModels(() => ({
    findings: [],
    walkthrough: [{ purpose: "Raise the limit", paths: ["src/coupons.js", "src/cart.js"] }],
  }));
  const second = await branch
    .push({ "src/coupons.js": coupons(9), "docs/coupons.md": "No.\n" })
    .review(models);
  expect(sectionOf(models.prompts[0]!, "The walkthrough so far")).toContain("Tell customers");
  expect(second.walkthrough).toEqual([
    { purpose: "Raise the limit", paths: ["src/coupons.js"], attention: [] },
    ...first.walkthrough.slice(1),
  ]);
});

it("moves a place with a rebase, and finds the walkthrough among saved answers", async () => {
  const [top, added] = [numberedLines(40, "top"), numberedLines(40, "added")];
  const branch = new Branch({ "src/coupons.js": top }, { "src/coupons.js": top + added });
  const models = scriptedModels((prompt) => guide(prompt, []));
  const { walkthrough } = await branch.review(models);
  branch.rebase({ "src/coupons.js": `// New.\n${top}` }, { "src/coupons.js": `// New.\n${top}${added}` });
  expect((await branch.review(models)).walkthrough).toMatchObject([{ attention: [{ line: 42 }] }]);

  const again = new Branch({ "src/coupons.js": top }, { "src/coupons.js": top + added });
  await again.review(models);
  again.cache.entries.delete([...again.cache.entries.keys()].find((key) => key.startsWith("memos/"))!);
  expect((await again.review(models)).walkthrough).toEqual(walkthrough);
  expect(models.prompts).toHaveLength(2);
});
