// What reviews cost in calls, tokens and memory, with a scripted model. It says nothing about their quality.
import "./support/setup.ts";
import { Branch } from "../support/engine.ts";
import { scriptedAnswer, scriptedModels } from "../support/scripted-answers.ts";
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
const tokensOf = ({ usage }) => usage.inputTokens + usage.outputTokens;
const rows: Record<string, object> = {};
const record = (name: string, artifact, first = artifact) => {
  rows[name] = {
    calls: artifact.usage.modelCalls,
    "in sequence": artifact.usage.sequentialCalls,
    tokens: tokensOf(artifact),
    "of the first": `${((100 * tokensOf(artifact)) / tokensOf(first)).toFixed(1)}%`,
  };
};

const defects = [{ quote: "part3Sum * 2.1" }, { quote: "part9Sum * 2.4" }];
const lookUps = [{ kind: "definition", query: "Order", path: null, startLine: null, endLine: null }];
const suspicious = scriptedModels((prompt, { purpose }) => ({
  ...scriptedAnswer(prompt, defects),
  ...(purpose === "find" && /part[39]Sum/.test(prompt) && { lookUps }),
}));

for (const [name, models] of [
  ["clean", scriptedModels([])],
  ["two findings", suspicious],
] as const) {
  const before = {
    ...files(20, (part) => module(part, 12, () => false)),
    "src/order.ts": "export interface Order {\n  lines: Line[];\n}\n",
  };
  const after = files(20, (part) => module(part, 12, (index) => index % 3 === 1));
  const branch = new Branch(before, after);
  const first = await branch.review(models);
  record(`20 files, ${name}: first review`, first);
  after["src/area5/part5.ts"] = module("part5", 12, (index) => index % 3 === 1, 3);
  record(`20 files, ${name}: one-file push`, await branch.push(after).review(models), first);
  record(
    `20 files, ${name}: rebase`,
    await branch.rebase({ "NOTES.md": "Upstream.\n" }, after).review(models),
    first,
  );
}

const huge = new Branch(
  { "README.md": "A repository.\n" },
  files(3000, (part) => module(part, 6, () => true)),
);
const { result: artifact, cpu } = await timed(() => huge.review(scriptedModels([])));
record("3,000 files, 105,000 lines", artifact);
console.table(rows);
const count = (state: string) => artifact.coverage.filter((entry) => entry.state === state).length;
console.log(
  `3,000 files: ${count("reviewed")} reviewed and ${count("skipped")} named as over the budget of ${artifact.plan.tokenBudget};`,
  `${rounded(cpu / 1000, 1)} s of CPU, peak ${peakMegabytes()} MB`,
);
