// What reviews cost in calls, tokens and memory, with a scripted model. It says nothing about their quality.
import "./support/setup.ts";
import { spawnSync } from "node:child_process";
import { billedTokens } from "@riffle/engine/artifact/rules";
import { startBilling } from "../simulators/model/billing.ts";
import { Branch } from "../support/engine.ts";
import { scriptedAnswer, scriptedModels, sectionOf } from "../support/scripted-answers.ts";
import { options } from "./support/options.ts";
import { peakMegabytes, rounded, timed } from "./support/timing.ts";

const module = (name: string, functions: number, edited: (index: number) => boolean, rate = 2) =>
  Array.from(
    { length: functions },
    (_, index) =>
      `export function ${name}Step${index}(order: Order, limit = ${index}) {
  const ${name}Lines = order.lines.filter((line) => line.quantity > limit);
  const ${name}Sum = ${name}Lines.reduce((sum, line) => sum + line.cents, 0);
  return Math.round(${name}Sum * ${edited(index) ? `${rate}.${index}` : 1});
}
`,
  ).join("\n");

const files = (count: number, text: (name: string) => string) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [`src/area${n % 40}/part${n}.ts`, text(`part${n}`)]),
  );
const rowsOfData = (megabytes: number, seed: number) =>
  Array.from(
    { length: megabytes * 21_000 },
    (_, n) =>
      `${n},2026-03-${10 + (n % 19)},customer-${(n * 7919 + seed) % 100_003},${(n * 31) % 9973}.50,shipped\n`,
  ).join("");

/** A scripted model that reports what a provider with an empty cache would bill. */
function billedModels(script: Parameters<typeof scriptedModels>[0]) {
  const [{ main, requests }, bill] = [scriptedModels(script), startBilling()];
  const model: typeof main = {
    ...main,
    async ask(request) {
      const { uncached, written, read } = bill(request);
      const answer = await main.ask(request);
      const input = { inputTokens: uncached + written + read, cachedTokens: read, cacheWriteTokens: written };
      return { ...answer, usage: { ...answer.usage, ...input } };
    },
  };
  return { main: model, verifier: model, requests };
}

const LARGE = {
  "3,000 files, 105,000 lines": () => files(3000, (part) => module(part, 6, () => true)),
  "a 270 KB CSV beside code": () => ({
    "data/orders.csv": rowsOfData(0.27, 0),
    "src/rate.ts": module("rate", 1, () => true),
  }),
  "one CSV of 6.5 MB": () => ({ "data/orders.csv": rowsOfData(6.5, 0) }),
  "eight CSVs of 6.5 MB": () =>
    Object.fromEntries(Array.from({ length: 8 }, (_, n) => [`data/orders${n}.csv`, rowsOfData(6.5, n)])),
};

if (options.only && options.only in LARGE) {
  const branch = new Branch({ "README.md": "A repository.\n" }, LARGE[options.only]());
  const { result, cpu } = await timed(() => branch.review(billedModels([])));
  const unread = result.coverage.filter(({ state }) => state !== "reviewed").length;
  const billed = billedTokens(result.usage);
  console.log(
    `${options.only}: ${result.coverage.length - unread} files reviewed and ${unread} named as unread;`,
    `${billed} billed tokens, ${rounded((100 * billed) / result.plan.tokenBudget, 1)}% of the budget;`,
    `${rounded(cpu / 1000, 1)} s of CPU, peak ${peakMegabytes()} MB`,
  );
  process.exit();
}

const rows: Record<string, object> = {};
const record = (name: string, { usage }, first = { usage }) => {
  rows[name] = {
    calls: usage.modelCalls,
    "in sequence": usage.sequentialCalls,
    billed: billedTokens(usage),
    "of the first review": `${rounded((100 * billedTokens(usage)) / billedTokens(first.usage), 1)}%`,
  };
};

const defects = [{ quote: "part3Sum * 2.1" }, { quote: "part9Sum * 2.4" }];
/** Uses every round of look-ups in each search or re-check of which `hasLead` holds. */
const curious =
  (hasLead: (prompt: string) => boolean) =>
  (prompt: string, { purpose, turns }) => {
    const lines = { startLine: turns.length * 5, endLine: turns.length * 5 + 5 };
    const lookUps =
      purpose !== "verify" && hasLead(prompt) ? [{ kind: "read", path: "src/legacy.ts", ...lines }] : [];
    return { ...scriptedAnswer(prompt, defects), lookUps };
  };

for (const [name, script] of [
  ["clean", []],
  ["two findings", curious((prompt) => /part[39]Sum/.test(sectionOf(prompt, "Code to review")))],
  ["every round used", curious(() => true)],
] as const) {
  const models = billedModels(script);
  const before = {
    ...files(20, (part) => module(part, 12, () => false)),
    "src/legacy.ts": module("legacy", 30, () => false),
  };
  const after = files(20, (part) => module(part, 12, (index) => index % 3 === 1));
  const branch = new Branch(before, after);
  const first = await branch.review(models);
  record(`20 files, ${name}: first review`, first);
  const { inputTokens } = models.requests[0]!;
  console.log(
    `20 files, ${name}: billed ${rounded(billedTokens(first.usage) / inputTokens, 2)} times the first request`,
  );
  branch.about = { description: "Now with a longer account of the rates." };
  after["src/area5/part5.ts"] = module("part5", 12, (index) => index % 3 === 1, 3);
  record(
    `20 files, ${name}: new description, one-file push`,
    await branch.push(after).review(billedModels(script)),
    first,
  );
  record(
    `20 files, ${name}: rebase`,
    await branch.rebase({ "NOTES.md": "Upstream.\n" }, after).review(models),
    first,
  );
}
console.table(rows);

// Each in a process of its own, so that the peak memory is its own.
for (const name of Object.keys(LARGE)) {
  const run = spawnSync(process.execPath, [...process.execArgv, process.argv[1]!, "--only", name], {
    stdio: "inherit",
  });
  if (run.status !== 0) process.exitCode = 1;
}
