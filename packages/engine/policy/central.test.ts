import { describe, expect, test } from "vitest";
import { type Files, MemoryRepository } from "../../../test/support/memory-repository.ts";
import { policyFrom } from "../../../test/support/policy.ts";
import { errorsIn } from "../artifact/rules.ts";
import { centralProblems, readCentralFiles } from "./central.ts";
import { hasGate, settingsFor } from "./file-settings.ts";
import { describeProblem } from "./report.ts";
import { riskOf } from "./risk.ts";

function filesOf(central: Files) {
  const repository = new MemoryRepository();
  return readCentralFiles({ repository, commit: repository.commit(central) });
}

async function under(
  central: Files,
  own: Files = {},
  { name = "acme/api", isPublic = false, ...request } = {},
) {
  return policyFrom(own, {
    ...request,
    central: { files: await filesOf(central), subject: { name, isPublic } },
  });
}

const skill = (body: string, fields = "") =>
  `---\nid: mine\nname: N\ndescription: D\ncategory: core\napplyTo: "**"\n${fields}\n---\n${body}`;
const decision = (id: string, metadata = {}) => ({ id, type: "decision", content: `${id} memory`, metadata });

test("settings lie between the operator's and the repository's, and guidance adds up", async () => {
  const guidance = (who: string) => ({
    ".riffle/rules.md": `${who} rule`,
    ".reviewer/a.md": `${who} question`,
    ".riffle/skills/a/SKILL.md": skill(`${who} skill`),
    ".riffle/memory/index.json": JSON.stringify({ entries: [decision("a")] }),
  });
  const policy = await under(
    {
      ...guidance("Central"),
      "AGENTS.md": "About the policy repository",
      ".riffle.yaml":
        "review: {language: de, severity: strict, additionalInstructions: Two}\nbudget: {tokensPerReview: 9000}",
    },
    { ...guidance("Own"), ".riffle.yaml": "review: {language: ja, additionalInstructions: Three}" },
    {
      defaults: { name: "defaults", text: "review: {severity: relaxed, additionalInstructions: One}" },
      limits: { tokensPerReview: 5000 },
      storedMemory: [{ ...decision("central:a"), status: "archived" }],
    },
  );
  expect(policy).toMatchObject({
    config: {
      review: { language: "ja", severity: "strict", additionalInstructions: ["One", "Two", "Three"] },
    },
    origins: { "review.severity": "central:.riffle.yaml:1" },
    rules: [{ path: "central:.riffle/rules.md" }, { text: "Own rule" }],
    houseRules: { files: [{ name: "central:a.md" }, { name: "a.md" }] },
    problems: [{ key: "budget.tokensPerReview", level: "warning" }],
  });
  expect(policy.skills.filter(({ builtIn }) => !builtIn).map(({ id }) => id)).toEqual([
    "central:mine",
    "mine",
  ]);
  expect(policy.memory.map(({ id, status }) => [id, status])).toEqual([
    ["central:a", undefined],
    ["a", undefined],
  ]);
});

describe("a lock on the gate", () => {
  const central = {
    ".riffle.yaml":
      "locked: [gate.failOn, review.language]\ngate: {failOn: major}\ninclude: {files: dist/**}",
  };
  const changedPaths = ["a/b.ts"];

  test.each([
    "gate: {failOn: off}",
    "gate: {failOn: critical}",
    "exclude: {files: '**'}",
    "exclude: {authors: '*'}",
    "exclude: {prLabelsToIgnore: skip}",
    "exclude: {targetBranches: main}",
    "review: {severity: relaxed}",
    "review: {depth: quick}",
    "review: {reviewers: test-gap}",
    "review: {reviewerFiles: {bug-hunter: none}}",
    "review: {language: ja}",
    "security: {redact: {allowlist: '.*'}}",
    "security: {redact: {categories: {githubToken: false}}}",
  ])("overrides %s, at the top and in a folder", async (text) => {
    const plain = await under(central);
    const policy = await under(central, { ".riffle.yaml": text, "a/.riffle.yaml": text }, { changedPaths });
    expect([policy.config, settingsFor(policy, "a/b.ts")]).toEqual([
      plain.config,
      settingsFor(plain, "a/b.ts"),
    ]);
    expect(policy.overridden[0].origin).toBe(".riffle.yaml:1");
    expect(policy.problems.map(({ file }) => file)).toEqual([".riffle.yaml", "a/.riffle.yaml"]);
  });

  test("lets a repository or a folder be stricter, and set what exempts nothing", async () => {
    const own = {
      ".riffle.yaml": "gate: {failOn: minor}\nreview: {severity: strict, language: en, drafts: true}",
      "a/.riffle.yaml": "gate: {failOn: info}\ninclude: {files: '!**'}",
    };
    const policy = await under(central, own, { changedPaths });
    expect([policy.problems, policy.config.gate.failOn]).toEqual([[], "minor"]);
    expect(settingsFor(policy, "a/b.ts")).toMatchObject({ failOn: "info", severity: "strict" });
  });

  test("that is off stays off, and holds nothing else", async () => {
    const own = { ".riffle.yaml": "gate: {failOn: minor}\nexclude: {files: a}" };
    const policy = await under({ ".riffle.yaml": "locked: gate" }, own);
    expect([hasGate(policy), policy.config.exclude.files]).toEqual([false, ["a"]]);
  });

  test("keeps a deny list, which then carries no file past the gate", async () => {
    const own = { ".riffle.yaml": "security: {redact: {denyFiles: a/**}}" };
    expect((await under(central, own, { changedPaths: ["b.ts", "a/.env"] })).problems).toEqual([]);
    expect(await under(central, own, { changedPaths })).toMatchObject({
      config: { security: { redact: { denyFiles: ["a/**"] } } },
      problems: [{ level: "error", file: ".riffle.yaml" }],
    });
  });

  test("takes the exemption from the repository's risk map only", async () => {
    const map = (rules: string) => ({ ".riffle/risk-map.yaml": `rules: [${rules}]` });
    const shared = map("{pattern: demo, action: comment_only}, {pattern: auth, action: escalate}");
    const own = map(
      "{pattern: auth/keys, action: require_human_review}, {pattern: '**', action: comment_only}",
    );
    const risks = async (central: Files) => {
      const policy = await under(central, own);
      return ["a", "demo/a", "auth/a", "auth/keys/a"].map((path) => {
        const { action, explicit } = riskOf(policy, { path });
        return explicit && action;
      });
    };
    expect(await risks({ ...central, ...shared })).toEqual([
      false,
      "comment_only",
      "escalate",
      "require_human_review",
    ]);
    expect(await risks(shared)).toEqual(["comment_only", "comment_only", "escalate", "require_human_review"]);
  });
});

describe("parts for some repositories", () => {
  const central = {
    ".riffle.yaml": `review: {additionalInstructions: hidden sentence, severity: strict}
related: [[acme/pay-api, acme/web], [acme/pay-api, acme/sdk], [acme/a, acme/b]]
scopes:
  - repositories: [acme/pay-*, "!acme/pay-demo"]
    gate: {failOn: minor}
    locked: [gate]
    public: true
    review: {additionalInstructions: open sentence}`,
    ".riffle/rules.md": "hidden rule",
    ".riffle/rules.d/open.md":
      "---\npublic: true\nrepositories: pay-*\n---\nopen rule @docs/a.md @../memory/index.json",
    "docs/a.md": "hidden import",
    ".reviewer/a.md": "hidden question",
    ".reviewer/b.md": "---\npublic: yes\n---\nopen question",
    ".riffle/skills/a/SKILL.md": skill("hidden skill"),
    ".riffle/risk-map.yaml":
      "rules:\n  - {pattern: a, action: escalate, reason: hidden reason, repositories: pay-api}\nhidden: 1",
    ".riffle/memory/index.json": JSON.stringify({
      entries: [decision("hidden"), decision("open", { public: true })],
    }),
  };
  const said = (policy: unknown, word: string) =>
    [
      ...new Set(
        JSON.stringify(policy).match(
          new RegExp(`(?<=${word} )(?:sentence|rule|import|question|skill|reason|memory)`, "g"),
        ),
      ),
    ].sort();

  test("go by name", async () => {
    const [pay, demo] = await Promise.all(
      ["Acme/Pay-API", "acme/pay-demo"].map((name) => under(central, {}, { name })),
    );
    expect([pay.config.gate.failOn, pay.gateLocked, pay.related]).toEqual([
      "minor",
      true,
      ["acme/web", "acme/sdk"],
    ]);
    expect([hasGate(demo), demo.related, demo.riskMap.central.rules]).toEqual([false, [], []]);
    expect(said(pay, "hidden")).toHaveLength(7);
    expect(said(await under(central, {}, { name: "acme/web" }), "open")).toEqual(["memory", "question"]);
  });

  test("a public one gets the settings, and only the guidance marked for it", async () => {
    const policy = await under(central, {}, { name: "acme/pay-api", isPublic: true });
    expect(JSON.stringify(policy)).not.toContain("hidden ");
    expect(said(policy, "open")).toEqual(["memory", "question", "rule", "sentence"]);
    expect([policy.config.review.severity, riskOf(policy, { path: "a" }).action]).toEqual([
      "strict",
      "escalate",
    ]);
    expect(policy.problems).toEqual([]);
  });
});

test.each([
  [
    { ".riffle.yaml": "locked: [gate.failon]" },
    "central:.riffle.yaml:1: locked[0]: no such key. Did you mean gate.failOn?",
  ],
  [{ ".riffle.yaml": "scopes:\n  - gate: {failOn: major}" }, "scopes[0].repositories: is required"],
  [
    { ".riffle.yaml": "scopes:\n  - repositories: x\n    gate: {failOn: often}" },
    ".riffle.yaml:3: gate.failOn",
  ],
  [{ ".riffle.yaml": "related: [api, web]" }, "such as acme/api"],
  [{ ".riffle/rules.md": "---\npublic: perhaps\n---\nA" }, "central:.riffle/rules.md:2: public"],
])("error %# in the central policy is named", async (central, message) =>
  expect(errorsIn(await centralProblems(await filesOf(central))).map(describeProblem)[0]).toContain(message),
);

test("one that is unreadable or broken may hold a gate", async () => {
  const subject = { name: "acme/api", isPublic: false };
  const missing = await policyFrom({}, { central: { files: undefined, fault: "down", subject } });
  const broken = await under({ ".riffle.yaml": "gate: {failOn: hidden}" }, {}, { isPublic: true });
  for (const policy of [missing, broken])
    expect([hasGate(policy), policy.problems]).toMatchObject([true, [{ level: "error" }]]);
  expect(JSON.stringify(broken.problems)).not.toContain("hidden");
});

test("only the central policy can lock, and its own repository draws no warning", async () => {
  const files = {
    ".riffle.yaml": "locked: gate\ngate: {failOn: major}\nexclude: {files: a}",
    ".riffle/rules.md": "A",
  };
  expect((await policyFrom(files)).problems).toMatchObject([{ level: "warning", key: "locked" }]);
  expect(await under(files, files)).toMatchObject({ problems: [], rules: [{ text: "A" }] });
});
