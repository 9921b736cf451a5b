import { expect, it } from "vitest";
import { Branch } from "../../../../test/support/engine.ts";
import { memoryCache } from "../../../../test/support/memory-cache.ts";
import { type Files, MemoryRepository } from "../../../../test/support/memory-repository.ts";
import { scriptedModels } from "../../../../test/support/scripted-answers.ts";
import { PermanentError } from "../../errors.ts";
import { Gateway } from "../../gateway/gateway.ts";
import { createRedactor } from "../../redaction/redactor.ts";
import { openSnapshot } from "../index/open.ts";
import { fillSummaries } from "./fill.ts";
import { searchByMeaning } from "./search.ts";

const TOPICS = ["money", "mail", "module"];
const code = (call: string) => `// top\nexport function run() {\n  ${call};\n  return 1;\n}\n`;
const FILES = {
  "pay.ts": code("charge()"),
  "post.ts": code("send()"),
  "pay.test.ts": code("charge()"),
  "README.md": "text\n",
};

function setUp() {
  const [repository, cache, embedded] = [new MemoryRepository(), memoryCache(), [] as string[]];
  const { mask } = createRedactor();
  const scripted = scriptedModels((prompt) =>
    prompt.includes("refuse()")
      ? { ending: "refused" }
      : {
          file: "A module.",
          functions: [{ id: 0, summary: prompt.includes("charge") ? "Takes money." : "Sends mail." }],
        },
  );
  const embedder = {
    id: "topics",
    async embed(texts: readonly string[]) {
      embedded.push(...texts);
      return {
        vectors: texts.map((text) => TOPICS.map((topic) => Number(text.includes(topic)))),
        tokens: texts.length,
      };
    },
  };
  const models = { ...scripted, embedder };
  async function at(files: Files, isDenied = (_: string) => false) {
    const snapshot = await openSnapshot({ repository, cache, commit: repository.commit(files), isDenied });
    const gateway = new Gateway({ models, mask, tokenBudget: 1000 });
    return {
      fill: (extra = {}) => fillSummaries({ snapshot, cache, models, mask, ...extra }),
      search: (query: string) =>
        searchByMeaning(
          { snapshot, cache, gateway, embedderId: "topics", onSkipped: expect.fail },
          [query],
          5,
        ),
    };
  }
  return { at, cache, embedded, prompts: scripted.prompts, scripted };
}

it("finds a function by what its summary says", async () => {
  const { fill, search } = await setUp().at(FILES);
  expect(await fill()).toEqual({ summarized: 2, remaining: 0 });
  expect(await search("money")).toEqual([{ path: "pay.ts", startLine: 2, endLine: 5, score: 1 }]);
});

it("calls nothing without an embedder, or before anything is summarized", async () => {
  const { at, scripted, prompts, embedded } = setUp();
  const { fill, search } = await at(FILES);
  await fill({ models: scripted });
  expect([await search("money"), prompts, embedded]).toEqual([[], [], []]);
});

it("summarizes a blob once, whether it moves, is refused, or the vectors are damaged", async () => {
  const { at, prompts, cache } = setUp();
  await (await at({ ...FILES, "no.ts": code("refuse()") })).fill();
  const moved = await at({ "billing.ts": FILES["pay.ts"], "no.ts": code("refuse()") });
  await moved.fill();
  const [, vectors] = [...cache.entries].find(([key]) => key.includes("/vectors/"))!;
  vectors[vectors.length - 3]! ^= 1;
  expect(await moved.search("money")).toEqual([]);
  await moved.fill();
  expect(await moved.search("money")).toMatchObject([{ path: "billing.ts" }]);
  expect(prompts).toHaveLength(3);
});

it("never returns a file that has changed or is denied since", async () => {
  const { at } = setUp();
  await (await at(FILES)).fill();
  expect(await (await at({ ...FILES, "pay.ts": "other\n" })).search("money")).toEqual([]);
  expect(await (await at(FILES, (path) => path === "pay.ts")).search("money")).toEqual([]);
});

it("stops at its budget and continues on the next call", async () => {
  const { at, prompts } = setUp();
  const { fill } = await at(
    Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`f${n}.ts`, code(`send(${n})`)])),
  );
  const { summarized, remaining } = await fill({ tokenBudget: 3000, first: ["f29.ts"] });
  expect(prompts[0]).toContain("send(29)");
  expect([summarized > 0, remaining > 0]).toEqual([true, true]);
  expect(await fill()).toEqual({ summarized: remaining, remaining: 0 });
  expect(prompts).toHaveLength(30);
});

it("masks code and queries", async () => {
  const token = `ghp_${"Zx9Qw3Er7Ty1".repeat(3)}`;
  const { at, prompts, embedded } = setUp();
  const { fill, search } = await at({ "a.ts": code(`send("${token}")`) });
  await fill();
  await search(`mail ${token}`);
  expect([prompts[0], embedded.at(-1)]).toEqual([
    expect.stringContaining("<REDACTED:"),
    "mail <REDACTED:githubToken>",
  ]);
  expect(prompts[0]).not.toContain(token);
});

it("reviews without the search when the embedder fails, and says so", async () => {
  const { at, cache } = setUp();
  await (await at(FILES)).fill();
  const embedder = { id: "topics", embed: () => Promise.reject(new PermanentError("The key has expired.")) };
  const branch = new Branch(FILES, { "new.ts": code("refund()") });
  const artifact = await branch.review({ ...scriptedModels([]), embedder }, {}, { cache });
  expect(artifact).toMatchObject({
    status: "complete",
    notes: [expect.stringContaining("The key has expired.")],
  });
});
