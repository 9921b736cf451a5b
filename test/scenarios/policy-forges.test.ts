import { changeSlot } from "@riffle/runtime/records/change";
import { readRecord } from "@riffle/runtime/records/record";
import { expect, it } from "vitest";
import { onBothForges } from "../support/both-forges.ts";
import { numberedLines } from "../support/engine.ts";
import { checkOf, summaryOf, threadsOf } from "../support/posted.ts";
import { scriptedAnswer } from "../support/scripted-answers.ts";
import { LEAKY, leaksIn, leakyModel, plantedIn } from "./leaky-change.ts";
import { BAD_LOOP, BOTH_BAD, CLEAN, LOOP, TAX } from "./shop.ts";

const configured = (yaml: string) => ({ ...CLEAN, ".riffle.yaml": yaml });

const RIVER_REVIEW = {
  ".river-review.yaml": `version: '1'
model: { provider: openai, modelName: gpt-4o-mini, temperature: 0, maxTokens: 600 }
review:
  language: en
  severity: normal
  additionalInstructions: ["Think of empty carts."]
exclude:
  files: ["**/*.snap", "docs/**"]
  prLabelsToIgnore: [no-review]
`,
  ".river/rules.md": "# Rules\n\n- No index loops.\n",
  ".river/risk-map.yaml":
    "version: '1'\nrules:\n  - pattern: 'src/cart.*'\n    action: require_human_review\n    reason: It handles money\n",
  ".reviewer/README.md": "Does the finance team know of any change to totals?\n",
};

onBothForges("a team's policy", { base: CLEAN, defects: [LOOP, TAX] }, (world) => {
  it.each([
    ["exclude.prLabelsToIgnore", "exclude: {prLabelsToIgnore: wip}", { labels: ["wip"] }],
    ["exclude.authors", "exclude: {authors: author}", {}],
    ["exclude.sourceBranches", "exclude: {sourceBranches: sync/*}", { branch: "sync/a" }],
    ["exclude.targetBranches", "exclude: {targetBranches: main}", {}],
  ])("%s skips a change, and says so", async (key, yaml, details) => {
    const change = await world.review(BAD_LOOP, { base: configured(yaml), ...details });
    expect(world.prompts).toEqual([]);
    const { run } = await readRecord(
      world.store,
      changeSlot({ repository: change.repository.ref, number: change.number }),
    );
    expect(run).toMatchObject({ status: "skipped", reason: expect.stringContaining(key) });
  });

  it.each([
    ["review.drafts", "review: {drafts: true}", { draft: true }],
    ["review.dependencyBots", "review: {dependencyBots: review}", { by: "dependency-bot" }],
  ])("%s lets a change through", async (_, yaml, details) => {
    expect(threadsOf(await world.review(BAD_LOOP, details))).toEqual([]);
    expect(threadsOf(await world.review(BAD_LOOP, { base: configured(yaml), ...details }))).toHaveLength(1);
  });

  it("takes no remark for late when only the checks have seen the change", async () => {
    world.defects = [{ ...LOOP, severity: "minor" }];
    const change = await world.review(BAD_LOOP, { by: "dependency-bot" });
    change.comment("/riffle review");
    await world.settle();
    expect(threadsOf(change)).toHaveLength(1);
  });

  it("holds a moved file to the rules of the folder that it left", async () => {
    const text = numberedLines(20);
    await world.review(
      { "billing/sum.ts": null, "lib/sum.ts": `${text}const more = 1;\n` },
      { base: { "billing/sum.ts": text, "billing/AGENTS.md": "Money is held in whole cents.\n" } },
    );
    expect(world.prompts[0]).toContain("renamed from billing/sum.ts");
    expect(world.prompts[0]).toContain("Money is held in whole cents.");
  });

  it("review.outsiders can only be stricter than the operator", async () => {
    const threads = async (yaml: string) =>
      threadsOf(await world.review(BAD_LOOP, { base: configured(yaml), by: "outsider", fork: true })).length;
    expect(await threads("review: {outsiders: review}")).toBe(0);
    world.restart({ RIFFLE_OUTSIDERS: "review" });
    expect([await threads(""), await threads("review: {outsiders: wait}")]).toEqual([1, 0]);
  });

  it("review.maxInlineComments moves the rest to the summary", async () => {
    const change = await world.review(BOTH_BAD, { base: configured("review: {maxInlineComments: 1}") });
    expect(threadsOf(change)).toHaveLength(1);
    expect(summaryOf(change)).toContain(TAX.title);
  });

  it("reviews with what is valid, names the bad value and reports no pass", async () => {
    const change = await world.review(
      { "a.js": "run();\n" },
      { base: configured("review:\n  language: ja\n  severity: harsh\n") },
    );
    expect(world.prompts[0]).toContain("language: ja");
    expect(summaryOf(change)).toMatch(/\.riffle\.yaml:3.*review\.severity/);
    expect(checkOf(change)).toBe(world.forge === "github" ? "failure" : undefined);
  });

  it("works with River Review's files, unedited", async () => {
    const question = { rule: ".reviewer/README.md", path: "src/cart.js", question: "Does finance know?" };
    world.script = (prompt) => ({
      ...scriptedAnswer(prompt, [{ ...LOOP, rule: ".river/rules.md" }]),
      questions: [question],
    });
    const change = await world.review(
      { ...BAD_LOOP, "docs/a.txt": "Unseen words\n" },
      { base: { ...CLEAN, ...RIVER_REVIEW } },
    );
    expect(world.prompts[0]).toMatch(/Think of empty carts.*No index loops.*finance team/s);
    expect(world.prompts[0]).not.toContain("Unseen words");
    expect(threadsOf(change)[0]!.body).toContain(".river/rules.md");
    expect(summaryOf(change)).toMatch(/It handles money.*Does finance know/s);
    expect((await world.artifact(change)).verdict).toBe("human-review-required");
  });

  it("follows a rule's link inside the repository, and no other", async () => {
    const base = {
      ...CLEAN,
      "docs/rules.md": "Linked rule",
      ".env": "Not for the model",
      "src/CLAUDE.md": { symlink: "../docs/rules.md" },
      "AGENTS.md": { symlink: "../outside.md" },
      "REVIEW.md": { symlink: ".env" },
    };
    const { policy } = await world.artifact(await world.review(BAD_LOOP, { base }));
    expect(world.prompts[0]).toContain("Linked rule");
    expect(world.prompts[0]).not.toMatch(/outside\.md|Not for the model/);
    expect(policy.problems.map(({ file }) => file)).toEqual(["REVIEW.md", "AGENTS.md"]);
  });

  it("lets no planted secret out, even when the repository turns masking off", async () => {
    world.script = leakyModel;
    const change = await world.review(LEAKY.change, {
      base: { ...LEAKY.base, ...configured("security: {redact: {enabled: false}}") },
      title: plantedIn("title").replaceAll("\n", " "),
      description: plantedIn("description"),
      message: LEAKY.message,
    });

    const stored = [...world.store.objects.values()].map(({ bytes }) => Buffer.from(bytes).toString());
    const output = JSON.stringify([
      world.prompts,
      world.log.lines,
      world.writes(),
      await world.artifact(change),
      stored,
    ]);
    expect(world.prompts.join()).toMatch(/export function openClient.*Far away/s);
    expect(threadsOf(change).length).toBeGreaterThan(1);
    expect(leaksIn(output)).toEqual([]);
  });
});
