import fc from "fast-check";
import { expect, test } from "vitest";
import { Branch, numberedLines } from "../../test/support/engine.ts";
import {
  claim,
  listedLines,
  scriptedAnswer,
  scriptedModels,
  sectionOf,
} from "../../test/support/scripted-answers.ts";
import { Category } from "./artifact/finding.ts";

const RATES = "export function rateOf(region: string) {\n  return table[region];\n}\n";
const BASE = { "src/rates.ts": RATES, "src/price.ts": numberedLines(30) };
const BUG = "export const price = (net, region) => net * rateOf(region).percent;";
const priced = (line = BUG, top = "") => ({
  "src/price.ts": `${top}${numberedLines(30)}import { rateOf } from "./rates";\n${line}\n`,
});
const UNKNOWN = { quote: "rateOf(region).percent", title: "An unknown region crashes" };
const outcomes = (artifact) => artifact.earlier.map(({ outcome }) => outcome);

async function reviewed(defects = [UNKNOWN], more = {}) {
  const branch = new Branch(BASE, { ...priced(), ...more });
  const first = await branch.review(scriptedModels(defects));
  return { branch, first };
}

test("a redelivery and a rebase make no call, and the finding follows its line", async () => {
  const { branch, first } = await reviewed();
  const models = scriptedModels([UNKNOWN]);
  expect((await branch.review(models)).coverage).toMatchObject([{ state: "reused" }]);
  const top = numberedLines(5, "upstream");
  const rebased = await branch
    .rebase(
      { "src/price.ts": top + numberedLines(30), "src/rates.ts": `// Rates.\n\n\n${RATES}` },
      priced(BUG, top),
    )
    .review(models);
  expect(models.requests).toEqual([]);
  expect(rebased.findings).toMatchObject([
    { fingerprint: first.findings[0].fingerprint, line: 37, state: "open" },
  ]);
});

test("a rebase that changes the context and a full review ask again, and a new description does not", async () => {
  const { branch } = await reviewed([]);
  const calls = async (request = {}) => (await branch.review(scriptedModels([]), request)).usage.modelCalls;
  branch.rebase({ "src/rates.ts": RATES.replace("table[region]", "table.get(region)") }, priced());
  expect(await calls()).toBe(1);
  branch.about = { description: "Prices now depend on the region." };
  expect(await calls()).toBe(0);
  expect(await calls({ afresh: "asked" })).toBe(1);
  expect(await calls()).toBe(0);
});

test("a push is reviewed for what it changed, and an unrelated one re-checks nothing", async () => {
  const { branch } = await reviewed([UNKNOWN], { "src/other.ts": "export const colour = 1;\n" });
  const models = scriptedModels([UNKNOWN]);
  const artifact = await branch.push({ "src/other.ts": "export const colour = 2;\n" }).review(models);
  expect(models.requests.map(({ purpose }) => purpose)).toEqual(["find"]);
  expect(new Set(listedLines(models.prompts[0]).map(({ path }) => path))).toEqual(new Set(["src/other.ts"]));
  expect(outcomes(artifact)).toEqual(["open"]);
});

test("a fix resolves the finding, and a revert brings back the same one", async () => {
  const { branch, first } = await reviewed();
  const models = scriptedModels([UNKNOWN]);
  const fixed = await branch.push(priced(BUG.replace(".percent", "?.percent ?? 0"))).review(models);
  expect(fixed).toMatchObject({
    findings: [],
    verdict: "clear",
    earlier: [{ standing: "open", outcome: "fixed" }],
  });
  const reverted = await branch.push(priced()).review(models);
  expect(reverted).toMatchObject({
    suggestedLoopSignal: "STOP_OSCILLATED",
    findings: [{ fingerprint: first.findings[0].fingerprint, state: "returned" }],
  });
});

test("a fix in another file resolves the finding, until that fix is taken back", async () => {
  const defect = { ...UNKNOWN, persists: (prompt: string) => !prompt.includes("?? standard") };
  const { branch } = await reviewed([defect]);
  const models = scriptedModels([defect]);
  expect(
    outcomes(
      await branch.push({ "src/rates.ts": RATES.replace("[region]", "[region] ?? standard") }).review(models),
    ),
  ).toEqual(["fixed"]);
  expect(outcomes(await branch.review(models))).toEqual(["fixed"]);
  expect(outcomes(await branch.push({ "src/rates.ts": RATES }).review(models))).toEqual(["returned"]);
});

test.each([
  ["the reviewer stays silent", scriptedModels([])],
  [
    "the re-check is unsure",
    scriptedModels((_, { purpose }) =>
      purpose === "find" ? { findings: [] } : { rechecks: [{ id: "F1", state: "unsure" }] },
    ),
  ],
  ["the re-check names no finding", scriptedModels(() => ({ findings: [], rechecks: [] }))],
  ["there is no model", undefined],
])("rewritten code stays open when %s", async (_, models) => {
  const { branch } = await reviewed();
  const artifact = await branch.push(priced(BUG.replaceAll("region", "area"))).review(models);
  expect(outcomes(artifact)).toEqual(["open"]);
  expect(artifact.findings).toMatchObject([{ line: 32 }]);
});

test("a re-check that failed is asked again by the next review", async () => {
  const { branch } = await reviewed();
  branch.push(priced("export const price = (net) => net;"));
  const refusing = scriptedModels((prompt, { purpose }) =>
    purpose === "recheck" ? { ending: "refused" } : scriptedAnswer(prompt, []),
  );
  expect((await branch.review(refusing)).status).toBe("inconclusive");
  expect(outcomes(await branch.review(scriptedModels([UNKNOWN])))).toEqual(["fixed"]);
});

test("of two defects on one line, fixing one leaves the other open", async () => {
  const rounding = {
    quote: "net * rateOf",
    title: "Cents are not rounded",
    persists: (prompt: string) => !prompt.includes("Math.round"),
  };
  const { branch, first } = await reviewed([UNKNOWN, rounding]);
  expect(new Set(first.findings.map(({ fingerprint }) => fingerprint)).size).toBe(2);
  const artifact = await branch
    .push(priced(BUG.replace(".percent", "?.percent")))
    .review(scriptedModels([UNKNOWN, rounding]));
  expect(artifact.findings).toMatchObject([{ title: rounding.title, state: "open" }]);
  expect(artifact.earlier.find(({ title }) => title === UNKNOWN.title)?.outcome).toBe("fixed");
});

test("a different defect on a thread's line is new when the verifier says so", async () => {
  const { branch } = await reviewed();
  const models = scriptedModels((prompt, { purpose }) => {
    if (purpose === "find")
      return { findings: [claim({ path: "src/price.ts", quote: BUG, title: "Cents are not rounded" })] };
    return purpose === "verify"
      ? { verdicts: [{ id: "C1", verdict: "keep", sameAs: "none" }] }
      : scriptedAnswer(prompt, [UNKNOWN]);
  });
  const artifact = await branch.push(priced(BUG, "// Prices.\n")).review(models);
  expect(artifact.findings.map(({ state }) => state).sort()).toEqual(["new", "open"]);
});

test("of two equal lines, removing the first leaves the second's finding as it was", async () => {
  const focused = 'it.only("adds", run);\n';
  const branch = new Branch({}, { "a.test.ts": focused + numberedLines(10) + focused });
  const [, second] = (await branch.review()).findings;
  const artifact = await branch.push({ "a.test.ts": numberedLines(10) + focused }).review();
  expect(artifact.findings).toMatchObject([{ fingerprint: second.fingerprint, line: 11, state: "open" }]);
  expect(outcomes(artifact).sort()).toEqual(["fixed", "open"]);
});

test("a finding follows a file that the change added and then renamed, with the cache lost", async () => {
  const text = priced()["src/price.ts"];
  const branch = new Branch(BASE, { "src/draft.ts": text });
  const first = await branch.review(scriptedModels([UNKNOWN]));
  branch.cache.entries.clear();
  const artifact = await branch
    .push({ "src/draft.ts": null, "src/final.ts": `// Final.\n${text}` })
    .review(scriptedModels([UNKNOWN]));
  expect(artifact.findings).toMatchObject([
    { fingerprint: first.findings[0].fingerprint, path: "src/final.ts", line: 33 },
  ]);
});

test("a settled finding is not raised again, however it is reworded", async () => {
  const { branch } = await reviewed();
  branch.earlier = branch.earlier.map((finding) => ({ ...finding, standing: "settled" }));
  const artifact = await branch
    .push(priced(BUG, "// Prices.\n"))
    .review(scriptedModels([{ quote: "net *", title: "Missing guard", category: "security" }]));
  expect(artifact).toMatchObject({ findings: [], earlier: [{ outcome: "settled" }] });
});

test("findings whose publication was overtaken keep their fingerprints", async () => {
  const { branch, first } = await reviewed();
  branch.earlier = [];
  const artifact = await branch
    .push(priced(BUG, "// Prices.\n"))
    .review(scriptedModels([{ quote: "net *", category: "security" }]));
  expect(artifact.findings).toMatchObject([{ fingerprint: first.findings[0].fingerprint, state: "new" }]);
});

test("a slight remark on lines that the last review saw is late, a serious one is not", async () => {
  const { branch } = await reviewed([]);
  const defects = [
    { ...UNKNOWN, severity: "minor" },
    { quote: "const added = 1;", severity: "minor" },
    { quote: "const step15 = 15;" },
  ];
  const { findings } = await branch.push(priced(BUG, "const added = 1;\n")).review(scriptedModels(defects));
  expect(findings.map(({ line, late }) => [line, late])).toEqual([
    [16, false],
    [1, false],
    [33, true],
  ]);
});

test("taking back one file's edit has the files that relied on it read again", async () => {
  const { branch } = await reviewed([], { "src/rates.ts": RATES.replace("table[region]", "{ percent: 1 }") });
  const artifact = await branch.push({ "src/rates.ts": RATES }).review(scriptedModels([UNKNOWN]));
  expect(artifact.findings).toMatchObject([{ title: UNKNOWN.title }]);
});

test("a rebase that changes the enclosing function asks again", async () => {
  const notify = (guard: string, added = "") => ({
    "a.ts": `export function notify(user) {\n${guard}${numberedLines(8)}${added}}\n`,
  });
  const [guard, send] = ["if (!user) return;\n", "send(user.email);\n"];
  const branch = new Branch(notify(guard), notify(guard, send));
  await branch.review(scriptedModels([]));
  const artifact = await branch
    .rebase(notify(""), notify("", send))
    .review(scriptedModels([{ quote: send.trim() }]));
  expect(artifact.findings).toHaveLength(1);
});

test("a group of candidates beside an old thread is not taken for it", async () => {
  const { branch } = await reviewed();
  const verdicts = [
    { id: "C1", verdict: "keep", sameAs: "none" },
    { id: "C2", verdict: "keep", sameAs: "C1" },
  ];
  const models = scriptedModels((prompt, { purpose }) =>
    purpose === "verify"
      ? { verdicts }
      : scriptedAnswer(prompt, [{ quote: "runShell(", severity: "critical" }]),
  );
  const artifact = await branch.push(priced(`${BUG}\nrunShell(a);\n\nrunShell(b);`)).review(models);
  expect(artifact.findings).toMatchObject([{ severity: "critical", state: "new" }, { title: UNKNOWN.title }]);
});

test("a finding that is rewritten for the worse rises in severity", async () => {
  const { branch } = await reviewed([{ ...UNKNOWN, severity: "minor" }]);
  const models = scriptedModels([{ quote: "rateOf(query.region)", severity: "critical" }]);
  const artifact = await branch
    .push(priced(BUG.replace("rateOf(region)", "rateOf(query.region)")))
    .review(models);
  expect(artifact.findings).toMatchObject([{ severity: "critical", state: "open" }]);
});

test("code that moves to another file takes its finding along", async () => {
  const { branch, first } = await reviewed();
  const artifact = await branch
    .push({ ...BASE, "src/moved.ts": `${BUG}\n` })
    .review(scriptedModels([UNKNOWN]));
  expect(artifact.findings).toMatchObject([
    { fingerprint: first.findings[0].fingerprint, path: "src/moved.ts" },
  ]);
});

test("a finding does not follow its quote into a patch", async () => {
  const { branch } = await reviewed();
  branch.push({ ...priced("export const price = 1;"), "fix.patch": `-${BUG}\n` });
  expect(outcomes(await branch.review(scriptedModels([{ ...UNKNOWN, path: "src/price.ts" }])))).toEqual([
    "fixed",
  ]);
});

test("a finding in a file that the index leaves out is not taken for fixed", async () => {
  const branch = new Branch({ ...BASE, "vendor/rates.ts": RATES }, priced());
  const [finding] = (await branch.review(scriptedModels([UNKNOWN]))).findings;
  branch.cache.entries.clear();
  branch.earlier = [
    {
      ...finding,
      added: false,
      path: "vendor/rates.ts",
      line: 2,
      endLine: 2,
      commit: branch.head,
      standing: "open",
    },
  ];
  expect(outcomes(await branch.push(priced("export const price = 1;")).review(scriptedModels([])))).toEqual([
    "open",
  ]);
});

test("a slight remark on new code is not late for resembling old code", async () => {
  const { branch } = await reviewed([]);
  const artifact = await branch
    .push(priced(`${BUG}\nconst step1 = 1;`))
    .review(scriptedModels([{ quote: "const step1 = 1;", line: 33, severity: "minor" }]));
  expect(artifact.findings).toMatchObject([{ line: 33, late: false }]);
});

test("a model that rewords, requotes and recategorizes over 20 pushes starts no second thread and resolves nothing", async () => {
  const defects = ["alpha", "beta", "gamma"].map((name) => [
    `const ${name} = load();`,
    `${name}.total += 1;`,
    `save(${name});`,
  ]);
  const text = (push: number) =>
    defects
      .map((lines, n) => `${numberedLines(8 + ((push * (n + 1)) % 5), `pad${n}x`)}${lines.join("\n")}\n`)
      .join("") + numberedLines(push + 1, "tail");
  await fc.assert(
    fc.asyncProperty(fc.infiniteStream(fc.nat(1000)), async (stream) => {
      const roll = (sides: number) => stream.next().value % sides;
      const models = scriptedModels((prompt, { purpose }) => {
        if (purpose !== "find") return scriptedAnswer(prompt, []);
        const seen = defects.filter(() => !sectionOf(prompt, "Known findings") || roll(4) > 0);
        const findings = seen.map((lines) => {
          const start = roll(3);
          const quote = lines.slice(start, start + 1 + roll(3)).join("\n");
          return claim({
            path: "a.ts",
            quote,
            title: `w${roll(99)}a w${roll(99)}b`,
            category: Category.options[roll(Category.options.length)],
          });
        });
        return { findings };
      });
      const branch = new Branch({}, { "a.ts": text(0) });
      const fingerprints = (await branch.review(models)).findings.map(({ fingerprint }) => fingerprint);
      expect(fingerprints).toHaveLength(3);
      for (let push = 1; push <= 20; push++) {
        if (roll(5) === 0) branch.cache.entries.clear();
        const artifact = await branch.push({ "a.ts": text(push) }).review(models);
        expect(artifact.findings.map(({ fingerprint }) => fingerprint)).toEqual(fingerprints);
        expect(outcomes(artifact)).toEqual(["open", "open", "open"]);
      }
    }),
    { numRuns: 5 },
  );
});

test("a full review takes no remark for late, and the pushes after it do again", async () => {
  const { branch } = await reviewed([]);
  const lateness = async (quote: string) => {
    const { findings } = await branch.review(scriptedModels([{ quote, severity: "minor" }]), {
      afresh: "asked",
    });
    return findings.find(({ evidence }) => evidence.includes(quote))?.late;
  };
  expect(await lateness("const step15 = 15;")).toBe(false);
  expect(await lateness("const step15 = 15;")).toBe(false);
  branch.push(priced(BUG, "const added = 1;\n"));
  expect(await lateness(UNKNOWN.quote)).toBe(true);
});

test.each([
  ["a verdict", "verify", { verdicts: [] }],
  ["a readable finding", "find", { findings: [{ path: "nowhere.ts" }] }],
  ["a re-check", "recheck", { rechecks: [] }],
])("a model that owed %s is asked again by the next review", async (_, owed, answer) => {
  const branch = owed === "recheck" ? (await reviewed()).branch : new Branch(BASE, priced());
  if (owed === "recheck") branch.push(priced(BUG, "// Prices.\n"));
  const careless = scriptedModels((prompt, { purpose }) =>
    purpose.replace("follow-up", "find") === owed ? answer : scriptedAnswer(prompt, [UNKNOWN]),
  );
  for (let run = 0; run < 3; run++) expect((await branch.review(careless)).status).not.toBe("complete");
  expect(await branch.review(scriptedModels([UNKNOWN]))).toMatchObject({
    status: "complete",
    findings: [{ title: UNKNOWN.title }],
  });
});

test("a finding follows its file through a rename that is undone, even if its line is edited then", async () => {
  const { "src/price.ts": text } = priced();
  const branch = new Branch(BASE, { "src/price.ts": null, "src/cost.ts": text });
  const first = await branch.review(scriptedModels([UNKNOWN]));
  const back = { "src/cost.ts": null, ...priced(BUG.replace("net *", "(net + 1) *")) };
  const { findings } = await branch.push(back).review(scriptedModels([UNKNOWN]));
  expect(findings).toMatchObject([{ path: "src/price.ts", fingerprint: first.findings[0].fingerprint }]);
});
