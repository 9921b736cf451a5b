import { describe, expect, test } from "vitest";
import { Branch, numberedLines } from "../../test/support/engine.ts";
import { scriptedAnswer, scriptedModels, sectionOf } from "../../test/support/scripted-answers.ts";
import { PermanentError, RetryableError } from "./errors.ts";

const BASE = {
  "src/tax.ts": "export function taxOf(net: number) {\n  return net * 0.2;\n}\n",
  "README.md": "# Shop\n",
};
const TOTAL =
  'import { taxOf } from "./tax";\n\nexport function total(net: number) {\n  return net - taxOf(net);\n}\n';
const SIGN = { quote: "return net - taxOf(net);", title: "Tax is subtracted" };
const change = () => new Branch(BASE, { "src/total.ts": TOTAL });
const states = (artifact) => Object.fromEntries(artifact.coverage.map(({ path, state }) => [path, state]));
const _answering = (first: object) =>
  scriptedModels((prompt, { purpose }) => (purpose === "find" ? first : scriptedAnswer(prompt, [])));

describe("finding and verifying", () => {
  test("a quoted defect lands on its line, with the called definition as context", async () => {
    const artifact = await change().review(
      scriptedModels([{ ...SIGN, replacement: "return net + taxOf(net);" }]),
    );
    expect(artifact).toMatchObject({
      status: "complete",
      verdict: "changes-needed",
      suggestedLoopSignal: "REVISE_REQUIRED",
    });
    expect(artifact.findings).toMatchObject([
      { path: "src/total.ts", line: 4, priority: "P2", replacement: "  return net + taxOf(net);" },
    ]);
    expect(artifact.context).toMatchObject([{ path: "src/tax.ts", startLine: 1 }]);
  });

  test("a clean change costs one call and converges", async () => {
    const artifact = await change().review(scriptedModels([]));
    expect(artifact).toMatchObject({
      verdict: "clear",
      suggestedLoopSignal: "CONVERGED",
      findings: [],
      usage: { modelCalls: 1 },
    });
  });

  test("with no model the checks still run, and nothing is called clear", async () => {
    const artifact = await new Branch(BASE, {
      "a.test.ts": 'it.only("adds", () => {});\n',
      "b.ts": "export const b = 1;\n",
    }).review();
    expect(artifact).toMatchObject({ status: "checks-only", findings: [{ source: "focused-test" }] });
    expect((await change().review()).verdict).toBe("incomplete");
  });

  test("the verifier's refusal drops a candidate", async () => {
    const models = scriptedModels((prompt, { purpose }) =>
      purpose === "verify"
        ? { verdicts: [{ id: "C1", verdict: "pre-existing", reason: "It was so." }] }
        : scriptedAnswer(prompt, [SIGN]),
    );
    const artifact = await change().review(models);
    expect(artifact.findings).toEqual([]);
    expect(artifact.candidates).toMatchObject([{ outcome: "dropped", reason: "pre-existing: It was so." }]);
  });

  test("roles that agree are merged at the highest severity, and another defect on the line stays apart", async () => {
    const models = scriptedModels((prompt) =>
      scriptedAnswer(
        prompt,
        prompt.includes("As security-scanner")
          ? [{ ...SIGN, title: "Customers are undercharged", severity: "critical" }]
          : [SIGN, { ...SIGN, title: "Fractions of a cent survive", category: "compatibility" }],
      ),
    );
    const branch = new Branch(
      { ...BASE, ".riffle.yaml": "review:\n  reviewers: [security-scanner]\n" },
      { "src/total.ts": TOTAL },
    );
    expect((await branch.review(models)).findings).toMatchObject([
      { severity: "critical", reviewers: ["security-scanner", "bug-hunter"] },
      { title: "Fractions of a cent survive" },
    ]);
  });

  test("one mistake in two places is one finding that names both", async () => {
    const verdicts = [
      { id: "C1", verdict: "keep", sameAs: "none", title: "Said plainly" },
      { id: "C2", verdict: "keep", sameAs: "C1" },
    ];
    const models = scriptedModels((prompt, { purpose }) =>
      purpose === "verify" ? { verdicts } : scriptedAnswer(prompt, [SIGN]),
    );
    const { findings } = await new Branch(BASE, { "src/a.ts": TOTAL, "src/b.ts": TOTAL }).review(models);
    expect(findings).toMatchObject([
      { path: "src/a.ts", title: "Said plainly", otherPlaces: [{ path: "src/b.ts", line: 4 }] },
    ]);
  });

  test("one mistake with two consequences on the same lines is one finding that names both", async () => {
    const verdicts = [
      { id: "C1", verdict: "keep", sameAs: "none" },
      { id: "C2", verdict: "keep", sameAs: "C1" },
    ];
    const defects = [
      { ...SIGN, title: "Totals come out negative", impact: "Customers are paid." },
      { ...SIGN, title: "Refunds charge the card again" },
    ];
    const models = scriptedModels((prompt, { purpose }) =>
      purpose === "verify" ? { verdicts } : scriptedAnswer(prompt, defects),
    );
    const { findings } = await new Branch(BASE, { "src/a.ts": TOTAL }).review(models);
    expect(findings).toMatchObject([
      {
        title: "Totals come out negative",
        impact: "Customers are paid. Also: Refunds charge the card again.",
      },
    ]);
  });

  test("a finding about removed code is anchored on the old side", async () => {
    const branch = new Branch(
      { "a.ts": `if (!user) return;\n${numberedLines(5)}` },
      { "a.ts": numberedLines(5) },
    );
    const { findings } = await branch.review(
      scriptedModels([{ quote: "if (!user) return;", side: "old", replacement: "x" }]),
    );
    expect(findings).toMatchObject([
      { side: "old", line: 1, anchor: { end: { kind: "removed", oldLine: 1 } } },
    ]);
    expect(findings[0].replacement).toBeUndefined();
  });
});

describe("coverage", () => {
  test("every file is accounted for, and every reviewer sees all their names", async () => {
    const files = {
      "src/total.ts": TOTAL,
      "package-lock.json": "{}\n",
      "logo.png": new Uint8Array([0, 1]),
      ".env": "MODE=live-mode\n",
      "api.go": "// Code generated by a tool. DO NOT EDIT.\npackage api\n",
    };
    const models = scriptedModels([]);
    const artifact = await new Branch(BASE, files).review(models);
    expect(states(artifact)).toEqual({
      "src/total.ts": "reviewed",
      "package-lock.json": "skipped",
      "logo.png": "skipped",
      ".env": "skipped",
      "api.go": "skipped",
    });
    for (const name of ["package-lock.json", "logo.png", ".env", "api.go"])
      expect(models.prompts[0]).toContain(name);
    expect(models.prompts[0]).not.toContain("live-mode");
  });

  test("a generated header added to an existing file hides nothing", async () => {
    const branch = new Branch(BASE, {
      "src/tax.ts": `// @generated\n${BASE["src/tax.ts"].replace("0.2", "2")}`,
    });
    expect(states(await branch.review(scriptedModels([])))).toEqual({ "src/tax.ts": "reviewed" });
  });

  test.each([
    ["a refusal", () => ({ ending: "refused" })],
    ["a cut-off answer", () => ({ ending: "cut-off", findings: [] })],
    ["rubbish", () => "Looks good to me!"],
    ["an answer with no findings field", () => ({ summary: "Fine." })],
    ["a throttle", () => Promise.reject(new RetryableError("slow down"))],
    ["a wrong key", () => Promise.reject(new PermanentError("check OPENAI_API_KEY"))],
  ])("%s is never an all-clear", async (_, script) => {
    const artifact = await change().review(scriptedModels(script));
    expect(artifact).toMatchObject({
      status: "inconclusive",
      verdict: "incomplete",
      coverage: [{ state: "failed" }],
    });
  });

  test.each([
    ["padding", `${" ".repeat(3000)}runShell(cmd);\n`],
    ["a mask", '/* password = "*/runShell(cmd)/*" */\n'],
  ])("code cannot hide behind %s", async (_, text) => {
    const artifact = await new Branch(BASE, { "a.js": text }).review(
      scriptedModels([{ quote: "runShell(cmd)" }]),
    );
    expect(artifact.findings).toHaveLength(1);
  });

  test("a program made binary by a NUL byte is not passed over", async () => {
    const artifact = await new Branch(BASE, { "a.js": "// \0\nrunShell(cmd);\n" }).review(scriptedModels([]));
    expect(artifact).toMatchObject({ verdict: "incomplete", coverage: [{ state: "failed" }] });
  });

  test("a check reports 200 findings at most, and says how many more there are", async () => {
    const artifact = await new Branch({}, { "a.test.ts": 'it.only("adds", run);\n'.repeat(205) }).review();
    expect(artifact.findings).toHaveLength(200);
    expect(artifact.notes).toEqual([expect.stringContaining("5 more")]);
  });

  test("an invalid answer is repaired once, and a fenced one is read as it is", async () => {
    const models = scriptedModels((prompt) =>
      prompt.includes("was not accepted") ? '<think>{</think>```json\n{"findings":[]}\n```' : "{",
    );
    expect(await change().review(models)).toMatchObject({ status: "complete", usage: { modelCalls: 2 } });
  });

  test("a verifier that skips a candidate fails the file, and posts nothing unverified", async () => {
    const models = scriptedModels((prompt, { purpose }) =>
      purpose === "verify" ? { verdicts: [] } : scriptedAnswer(prompt, [SIGN]),
    );
    expect(await change().review(models)).toMatchObject({ status: "inconclusive", findings: [] });
  });

  test("an overflow splits the chunk, down to parts of one file", async () => {
    const defect = { quote: "const step190 = 190;" };
    const models = scriptedModels((prompt) =>
      sectionOf(prompt, "Code to review").length > 2000
        ? { ending: "overflow" }
        : scriptedAnswer(prompt, [defect]),
    );
    const artifact = await new Branch(BASE, { "a.ts": numberedLines(200), "b.ts": numberedLines(20) }).review(
      models,
    );
    expect(artifact).toMatchObject({ status: "complete", findings: [{ path: "a.ts", line: 190 }] });
  });

  test("one role's failure keeps the other's findings and shows in coverage", async () => {
    const models = scriptedModels((prompt) =>
      prompt.includes("As test-gap") ? { ending: "refused" } : scriptedAnswer(prompt, [SIGN]),
    );
    const branch = new Branch(
      { ...BASE, ".riffle.yaml": "review:\n  reviewers: [test-gap]\n" },
      { "src/total.ts": TOTAL },
    );
    const artifact = await branch.review(models);
    expect(artifact.findings).toHaveLength(1);
    expect(artifact.coverage).toEqual([
      { path: "src/total.ts", state: "failed", reason: "test-gap: the model refused to answer" },
    ]);
  });
});

describe("plan and budget", () => {
  const many = (count: number, lines: number) =>
    Object.fromEntries(
      Array.from({ length: count }, (_, n) => [`src/part${n}.ts`, numberedLines(lines, `p${n}x`)]),
    );

  test("auto picks roles from the diff, and on a small change they share one call", async () => {
    const files = {
      "src/login.ts": "export const ok = checkPassword(input);\n",
      "package.json": "{}\n",
      "src/App.tsx": "export const App = () => <p />;\n",
      ".github/workflows/ci.yml": "on: push\n",
    };
    const artifact = await new Branch(BASE, files).review(scriptedModels([]));
    expect(artifact.plan.chunks.map(({ roles }) => roles)).toEqual([
      ["bug-hunter", "security-scanner", "dependency-reviewer", "frontend-reviewer", "ci-cd-reviewer"],
    ]);
  });

  test("on a medium change a specialist reads only its field", async () => {
    const artifact = await new Branch(BASE, { ...many(12, 10), "package.json": "{}\n" }).review(
      scriptedModels([]),
    );
    expect(artifact.plan.scale).toBe("medium");
    expect(artifact.plan.chunks.find(({ roles }) => roles.includes("dependency-reviewer"))?.paths).toEqual([
      "package.json",
    ]);
  });

  test("a budget takes the riskiest files first, and the next review goes on from there", async () => {
    const riskMap = "rules:\n  - pattern: src/part7.ts\n    action: escalate\n";
    const branch = new Branch({ ...BASE, ".riffle/risk-map.yaml": riskMap }, many(8, 300));
    const first = await branch.review(scriptedModels([]), { tokenBudget: 70_000 });
    expect(first).toMatchObject({ status: "partial", verdict: "incomplete", plan: { scale: "large" } });
    expect(states(first)["src/part7.ts"]).toBe("reviewed");
    expect(first.usage.inputTokens + first.usage.outputTokens).toBeLessThan(70_000);
    const second = await branch.review(scriptedModels([]), { tokenBudget: 70_000 });
    expect(states(second)["src/part7.ts"]).toBe("reused");
    expect(second.status).toBe("complete");
  });

  test("a vendored library is counted, not listed", async () => {
    const vendored = Object.fromEntries(
      Array.from({ length: 300 }, (_, n) => [`vendor/lib/${n}.go`, "package lib\n"]),
    );
    const models = scriptedModels([]);
    await new Branch(BASE, { ...vendored, "src/total.ts": TOTAL }).review(models);
    expect(sectionOf(models.prompts[0], "Every changed file")).toBe(
      "src/\n total.ts source +5-0 added\nvendor/lib/ 300 changed files, not listed",
    );
  });

  test("a resumed review does not pay again for an answer that was cut off", async () => {
    let whole = 0;
    const models = scriptedModels((prompt) =>
      prompt.includes("## src/part0") && prompt.includes("## src/part1")
        ? { ending: "cut-off", count: whole++ }
        : Promise.reject(new RetryableError("slow down")),
    );
    const branch = new Branch(BASE, many(2, 5));
    await branch.review(models, { runId: "one" });
    expect((await branch.review(models, { runId: "one" })).usage.modelCalls).toBe(1);
    expect(whole).toBe(1);
  });

  test("a refused allowance makes no call", async () => {
    const models = scriptedModels([]);
    const artifact = await change().review(
      models,
      {},
      { allowance: { reserve: async () => ({ refused: "the day's budget is spent" }) } },
    );
    expect(artifact).toMatchObject({ status: "inconclusive", interruption: { cause: "budget" } });
    expect(models.requests).toEqual([]);
  });

  test("a stopped review resumes without paying again, and reports its whole cost", async () => {
    const [branch, models] = [change(), scriptedModels([SIGN])];
    const stopped = await branch.review(
      models,
      { runId: "one" },
      { stopReason: async () => (models.requests.length > 0 ? "deadline" : undefined) },
    );
    expect(stopped.interruption).toMatchObject({ cause: "stopped" });
    const resumed = await branch.review(models, { runId: "one" });
    expect(models.requests.map(({ purpose }) => purpose)).toEqual(["find", "follow-up", "verify"]);
    expect(resumed).toMatchObject({ status: "complete", usage: { modelCalls: 3 }, findings: [{ line: 4 }] });
  });
});
