import { expect, test } from "vitest";
import { billRequests } from "../../../test/simulators/model/billing.ts";
import { Branch, numberedLines } from "../../../test/support/engine.ts";
import {
  claim,
  listedLines,
  scriptedAnswer,
  scriptedModels,
  sectionOf,
} from "../../../test/support/scripted-answers.ts";
import { textsOf } from "../ports/model.ts";

const BUG = { quote: "return net - taxOf(net);", title: "Tax is subtracted" };
const NOTES = Array.from({ length: 400 }, (_, n) => `Note ${n + 1} says that rate ${n + 1} applies.\n`).join(
  "",
);
const BASE = { "docs/notes.md": NOTES, "src/total.ts": `${numberedLines(20)}return 0;\n` };
const change = (policy = {}, lines = 250) =>
  new Branch(
    { ...BASE, ...policy },
    { "src/total.ts": `${numberedLines(20)}${numberedLines(lines, "part")}${BUG.quote}\n` },
  );
const read = (startLine: number, endLine = startLine + 3) => ({
  kind: "read",
  path: "docs/notes.md",
  startLine,
  endLine,
});
const lastTurn = (request) => request.turns.at(-1).text;
const roundOf = (request) => request.turns.filter(({ role }) => role === "assistant").length;

/** Finds `BUG`, and has a lead for as long as it may follow one. */
const curious = (lookUpsAt = (round: number) => [read(1 + round * 10)]) =>
  scriptedModels((prompt, request) => ({
    ...scriptedAnswer(prompt, [BUG]),
    lookUps: request.purpose === "verify" ? [] : lookUpsAt(roundOf(request)),
  }));

test.each(["anthropic", "openai"] as const)(
  "a finding and three rounds of look-ups pay for the code once, by %s's rules",
  async (rules) => {
    const models = curious();
    expect((await change().review(models)).findings).toHaveLength(1);
    const { requests } = models;
    expect(requests.map(({ purpose }) => purpose)).toEqual([
      "find",
      "follow-up",
      "follow-up",
      "follow-up",
      "verify",
    ]);
    expect(new Set(requests.map(({ schema }) => JSON.stringify(schema))).size).toBe(1);
    const [first, ...later] = billRequests(requests, rules);
    const size = first.written + first.uncached;
    for (const { read } of later) expect(read).toBeGreaterThan(size * 0.7);
    expect(later.reduce((sum, { billed }) => sum + billed, first.billed) / size).toBeLessThanOrEqual(2.1);
    // Nothing follows the finder's last turn, so it is not written.
    expect(later[2].written).toBe(0);
  },
);

test("the verifier starts without the finder's words, looks for itself, and its proof is kept", async () => {
  const proof = [
    { path: "docs/notes.md", quote: "Note 200 says" },
    { path: "docs/notes.md", quote: "Not in it" },
  ];
  const models = scriptedModels((prompt, request) => {
    if (request.purpose !== "verify")
      return { ...scriptedAnswer(prompt, [BUG]), summary: "My private musing." };
    return roundOf(request) === 0
      ? { lookUps: [read(200)] }
      : { verdicts: [{ id: "C1", verdict: "keep", proof }] };
  });
  const { findings } = await change().review(models);
  expect(findings[0].proof).toEqual([{ path: "docs/notes.md", side: "new", line: 200, endLine: 200 }]);
  expect(models.prompts.at(-1)).toContain("rate 203 applies");
  expect(models.prompts.at(-1)).not.toContain("private musing");
});

test("a careless look-up is answered, and the model is told of any that is not", async () => {
  const lookUps = [
    { kind: "Read", path: "docs/notes.md", startLine: "7", endLine: 7 },
    { kind: "guess" },
    ...Array.from({ length: 11 }, (_, n) => read(20 + n * 10)),
  ];
  const models = curious((round) => (round === 0 ? lookUps : []));
  await change().review(models);
  const answer = lastTurn(models.requests[1]);
  for (const text of ["Note 7 says", "Note 110 says", "no known kind", "a round has 12 look-ups"])
    expect(answer).toContain(text);
});

test("a model reads a file as it was, its ancestors' commits and another file's diff", async () => {
  const branch = change();
  const later = branch.repository.commit({ "src/total.ts": "// The fix.\n" }, branch.head);
  const models = curious((round) =>
    round === 0
      ? ["before", "log", "diff"].map((kind) => ({ kind, path: "src/total.ts", startLine: 21 }))
      : [],
  );
  await branch.review(models);
  const answer = lastTurn(models.requests[1]);
  for (const text of ["21 return 0;", branch.base.slice(0, 7), "21+ const part1"])
    expect(answer).toContain(text);
  for (const commit of [branch.head, later]) expect(answer).not.toContain(commit.slice(0, 7));
});

test.each([
  ["quick", { ".riffle.yaml": "review:\n  depth: quick\n" }, 3],
  ["standard", {}, 6],
  ["deep by the risk map", { ".riffle/risk-map.yaml": "rules:\n  - pattern: src/**\n    depth: deep\n" }, 12],
])("a model that always has a lead is held to the calls of %s", async (_, policy, calls) => {
  const models = scriptedModels((prompt, request) => ({
    ...scriptedAnswer(prompt, [BUG]),
    lookUps: [read(1 + roundOf(request) * 10)],
  }));
  expect(await change(policy).review(models)).toMatchObject({
    status: "complete",
    usage: { sequentialCalls: calls },
  });
});

test("a clean change gets a second look only if it is long", async () => {
  const calls = async (lines: number) =>
    (await change({}, lines).review(scriptedModels([]))).usage.modelCalls;
  expect([await calls(5), await calls(250)]).toEqual([1, 2]);
});

test.each([1200, 0])("rounds shrink to a context with %i tokens to spare", async (spare) => {
  let limit = 0;
  const models = scriptedModels((prompt, request) => {
    limit ||= request.inputTokens + spare;
    if (request.inputTokens > limit + (request.purpose === "verify" ? 200 : 0)) return { ending: "overflow" };
    return { ...scriptedAnswer(prompt, [BUG]), lookUps: request.purpose === "find" ? [read(1, 400)] : [] };
  });
  const artifact = await change().review(models);
  expect(artifact).toMatchObject({ status: "complete", findings: [{ title: BUG.title }] });
  expect(artifact.context.some(({ path }) => path === "docs/notes.md")).toBe(spare > 0);
});

test("a resumed conversation pays for no turn twice, and sends the model's reasoning back unchanged", async () => {
  const models = curious();
  const { ask } = models.main;
  models.main.ask = async (request) => ({
    ...(await ask(request)),
    reasoning: { signature: `turn ${roundOf(request)}` },
  });
  const branch = change();
  await branch.review(
    models,
    { runId: "one" },
    { stopReason: async () => (models.requests.length >= 2 ? "deadline" : undefined) },
  );
  await branch.review(models, { runId: "one" });
  const [, second, third] = models.requests;
  expect(models.requests).toHaveLength(5);
  expect(textsOf(third).slice(0, second.turns.length + 1)).toEqual(textsOf(second));
  expect(third.turns.flatMap(({ reasoning }) => reasoning ?? [])).toEqual([
    { signature: "turn 0" },
    { signature: "turn 1" },
  ]);
});

test("a refutation needs a reason", async () => {
  const models = scriptedModels((prompt, { purpose }) =>
    purpose === "verify" ? { verdicts: [{ id: "C1", verdict: "false" }] } : scriptedAnswer(prompt, [BUG]),
  );
  expect(await change().review(models)).toMatchObject({
    verdict: "incomplete",
    candidates: [{ outcome: "unverified" }],
  });
});

test("a quote among 1,500 equal lines lands on the line that the model names", async () => {
  const branch = new Branch({}, { "a.ts": "next();\n".repeat(1500) });
  const models = scriptedModels((prompt, { purpose }) =>
    purpose === "find"
      ? { findings: [claim({ path: "a.ts", quote: "next();", line: 1401 })] }
      : scriptedAnswer(prompt, []),
  );
  expect((await branch.review(models)).findings).toMatchObject([{ line: 1401 }]);
});

test.each([
  ["prices.csv", (n: number) => `${n},item ${n},${n % 90}.50,EUR`, "4000,=HYPERLINK(x),1.50,EUR"],
  ["prices.csv", (n: number) => `${n},item ${n},${n % 90}.50,EUR`, "4000,item x,-1.50,EUR"],
  [
    "seed.sql",
    (n: number) => `INSERT INTO users VALUES (${n}, 'name${n}', 'guest');`,
    "INSERT INTO users VALUES (4000, 'eve', 'admin');",
  ],
  ["seed.sql", (n: number) => `INSERT INTO users VALUES (${n}, 'name${n}', 'guest');`, "DELETE FROM orders;"],
])(
  "bulk data in %s comes after the code, as a sample that holds the odd line out",
  async (path, row, odd) => {
    const rows = Array.from({ length: 8000 }, (_, n) => (n === 4000 ? odd : row(n)));
    const models = scriptedModels([]);
    const artifact = await new Branch({}, { [path]: `${rows.join("\n")}\n`, "z.ts": "run();\n" }).review(
      models,
    );
    const listed = listedLines(models.prompts[0]);
    expect([listed[0].path, listed.find(({ text }) => text === odd)?.line]).toEqual(["z.ts", 4001]);
    expect(artifact.usage.inputTokens).toBeLessThan(3000);
    expect(artifact.coverage.find((file) => file.path === path)).toMatchObject({
      state: "reviewed",
      reason: expect.stringContaining("of 8,000 changed lines"),
    });
  },
);

test("a change that is larger than its budget uses nine tenths of it, and names every other file", async () => {
  const files = Object.fromEntries(
    Array.from({ length: 500 }, (_, n) => [`src/m${n % 20}/f${n}.sql`, numberedLines(30, `v${n}x`)]),
  );
  const models = scriptedModels([]);
  const { usage, coverage, status } = await new Branch({}, files).review(models, { tokenBudget: 120_000 });
  const spent = usage.inputTokens + usage.outputTokens;
  expect([status, spent > 108_000, spent <= 120_000]).toEqual(["partial", true, true]);
  expect(new Set(coverage.map(({ state }) => state))).toEqual(new Set(["reviewed", "skipped"]));
  expect(sectionOf(models.prompts[0], "Every changed file")).toContain("src/m7/ 25 changed files");
});

test("a finder that only ever asks for look-ups is told to conclude, and has not found nothing", async () => {
  const lookUps = [read(1)];
  const stubborn = scriptedModels(() => ({ lookUps }));
  expect(await change().review(stubborn)).toMatchObject({ status: "inconclusive", verdict: "incomplete" });

  const reminded = scriptedModels((prompt, request) => {
    if (request.purpose === "verify") return scriptedAnswer(prompt, [BUG]);
    return lastTurn(request).includes("listed no") ? scriptedAnswer(reminded.prompts[0], [BUG]) : { lookUps };
  });
  expect(await change().review(reminded)).toMatchObject({
    status: "complete",
    findings: [{ title: BUG.title }],
  });
});

test("nor has one whose context ends before it lists any findings", async () => {
  const models = scriptedModels((_, request) =>
    roundOf(request) === 0 ? { lookUps: [read(1)] } : { ending: "overflow" },
  );
  expect(await change().review(models)).toMatchObject({ status: "inconclusive", verdict: "incomplete" });
});
