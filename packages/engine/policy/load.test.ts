import { describe, expect, test } from "vitest";
import { memoryCache } from "../../../test/support/memory-cache.ts";
import { MemoryRepository } from "../../../test/support/memory-repository.ts";
import { PLANTED } from "../../../test/support/planted-secrets.ts";
import { policyFrom } from "../../../test/support/policy.ts";
import { houseRulesPage } from "./house-rules.ts";
import { loadPolicy } from "./load.ts";
import { policyReport } from "./report.ts";
import { riskOf } from "./risk.ts";
import { skipReason } from "./skip.ts";

test("a commit is read once, and again only for a new folder's rules", async () => {
  const [repository, cache] = [new MemoryRepository(), memoryCache()];
  const commit = repository.commit({
    ".riffle.yaml": "",
    ".riffle/rules.md": "Ours",
    "a/AGENTS.md": "For a",
    "b/AGENTS.md": "For b",
  });
  const load = async (...changedPaths: string[]) => {
    const { rules } = await loadPolicy({ repository, commit, cache, changedPaths });
    return [rules.map(({ text }) => text), repository.calls.splice(0)];
  };
  expect(await load("a/x.ts")).toEqual([
    ["Ours", "For a"],
    ["list", "list", "list", "read"],
  ]);
  expect(await load("a/y.ts")).toEqual([["Ours", "For a"], []]);
  expect(await load("b/x.ts")).toEqual([
    ["Ours", "For b"],
    ["list", "read"],
  ]);
});

test("neither a rule that holds a secret nor an unknown commit is cached", async () => {
  const stored: string[] = [];
  const cache = { get: async () => undefined, put: async (_, bytes) => void stored.push(String(bytes)) };
  expect((await policyFrom({ "AGENTS.md": "Be kind" }, { cache, commit: "unknown" })).rules).toEqual([]);
  const files = { "AGENTS.md": PLANTED[0].line, "REVIEW.md": "Be kind" };
  expect((await policyFrom(files, { cache })).rules).toHaveLength(2);
  expect(stored).toEqual([expect.stringContaining("Be kind")]);
  expect(stored[0]).not.toContain(PLANTED[0].value);
});

test("the digest follows everything but memory", async () => {
  const digestOf = async (files = {}) => (await policyFrom(files)).digest;
  const edits = [
    {},
    { ".riffle.yaml": "review: {language: ja}" },
    { "AGENTS.md": "a" },
    { ".reviewer/a.md": "a" },
    { ".riffle/risk-map.yaml": "defaults: {action: escalate}" },
  ];
  expect(new Set(await Promise.all(edits.map(digestOf))).size).toBe(edits.length);
  expect(await digestOf({ ".riffle/memory/index.json": '{"entries": [{"id": "a", "type": "adr"}]}' })).toBe(
    await digestOf(),
  );
});

test("River Review's files are read part by part, where ours are absent", async () => {
  const policy = await policyFrom({
    ".river-review.json": '{"review": {"language": "ja"}}',
    ".river/rules.md": "Theirs",
    ".riffle/rules.d/a.md": "Ours",
    ".river/risk-map.yaml": "defaults: {action: escalate}",
  });
  expect([policy.config.review.language, policy.rules[0].text, policy.riskMap.defaults.action]).toEqual([
    "ja",
    "Ours",
    "escalate",
  ]);
  expect(policy.problems).toMatchObject([{ level: "warning", file: ".river/rules.md" }]);
});

test("rules come in order, without copies, comments or denied files", async () => {
  const files = {
    ".riffle.yaml": "security: {redact: {denyFiles: private.md}}",
    ".riffle/rules.d/private.md": "Hidden",
    ".riffle/rules.d/secrets.md": "Rotate keys",
    ".riffle/rules.md": "<!--\nA note\n-->\nKeep `<!-- this -->`",
    ".github/copilot-instructions.md": "Copilot",
    "AGENTS.md": "Agents",
    "CLAUDE.md": "Agents",
    "a/b/REVIEW.md": "Review",
  };
  const { rules } = await policyFrom(files, { changedPaths: ["a/b/c.ts"] });
  expect(rules.map(({ text }) => text)).toEqual([
    "Keep `<!-- this -->`",
    "Rotate keys",
    "Review",
    "Agents",
    "Copilot",
  ]);
});

describe("house rules", () => {
  const read = async (files: Record<string, string | Uint8Array>) =>
    (
      await policyFrom(
        Object.fromEntries(Object.entries(files).map(([name, text]) => [`.reviewer/${name}`, text])),
      )
    ).houseRules;

  test.each([
    ["absent", {}],
    ["empty", { ".gitkeep": "", "blank.md": "\n" }],
    ["unreadable", { md: "No dot, no extension", "a.txt": new Uint8Array([0]), "a/b/c/d.md": "Too deep" }],
    ["present", { "a/b/c.MARKDOWN": "Is it?" }],
  ])("%s", async (state, files) => expect((await read(files)).state).toBe(state));

  test("README.md comes first, and 50 files are read", async () => {
    const many = Object.fromEntries(Array.from({ length: 52 }, (_, n) => [`${n + 10}.md`, "Is it?"]));
    const { files, skipped } = await read({ ...many, "README.md": "First" });
    expect([files.length, files[0].name, skipped.map(({ name }) => name)]).toEqual([
      50,
      "README.md",
      ["59.md", "60.md", "61.md"],
    ]);
  });

  test("a page holds 20 KB, and the rest can be asked for", async () => {
    const long = "質問はありますか?\n".repeat(8000);
    const rules = await read({ "a.md": long, "b.md": "Second" });
    expect(houseRulesPage(rules)).toMatchObject({
      files: [{ name: "a.md", truncated: true }],
      omitted: ["b.md"],
    });
    expect(houseRulesPage(rules, { names: ["b.md", "../x"] })).toMatchObject({
      files: [{ text: "Second" }],
      unknown: ["../x"],
    });
    let text = "";
    for (let offset: number | undefined = 0; offset !== undefined; ) {
      const [file] = houseRulesPage(rules, { names: ["a.md"], offset }).files;
      expect(Buffer.byteLength(file.text)).toBeLessThanOrEqual(20_000);
      [text, offset] = [text + file.text, file.nextOffset];
    }
    expect(text).toBe(long.slice(0, 64_000));
  });
});

describe("risk map", async () => {
  const policy = await policyFrom({
    ".riffle/risk-map.yaml": `version: 1
rules:
  - {pattern: "auth/*.md", action: comment_only}
  - {pattern: "auth/**", action: require-human-review, reason: Sign-in}
  - {pattern: [db/**, "*.sql"], action: escalate}`,
  });

  test.each([
    ["auth/a.md", "auth/a.md", "comment_only", true],
    ["x/a.sql", "x/a.sql", "escalate", true],
    ["lib/a.ts", "auth/a.ts", "require_human_review", true],
    ["auth/a.md", "lib/a.md", "comment_only", false],
  ])("%s, from %s", (path, oldPath, action, explicit) =>
    expect(riskOf(policy, { path, oldPath })).toMatchObject({ action, explicit }),
  );

  test("the report lists risks and edited policy files", () => {
    const files = [
      { path: "old.md", oldPath: "a/AGENTS.md" },
      ...["auth/a.ts", ".reviewer/a.md", ".riffle/intent/a.md"].map((path) => ({ path, oldPath: path })),
    ];
    expect(policyReport(policy, files)).toMatchObject({
      editedFiles: [".reviewer/a.md", "a/AGENTS.md"],
      risks: [{ path: "auth/a.ts", reason: "Sign-in" }],
    });
  });

  test("a bad rule is named, and the others stand", async () => {
    const { riskMap, problems } = await policyFrom({
      ".riffle/risk-map.yaml":
        "rules:\n  - pattern: a\n    action: block\n  - pattern: b\n    action:\n  - {pattern: c, action: escalate}",
    });
    expect(problems).toMatchObject([
      { level: "error", line: 3, key: "rules[0].action" },
      { level: "error", line: 4, message: "is required" },
    ]);
    expect(riskMap.rules).toEqual([{ pattern: ["c"], action: "escalate" }]);
  });
});

test.each([
  [{}, undefined],
  [{ draft: true }, "review.drafts"],
  [{ labels: ["bug", "wip"] }, "exclude.prLabelsToIgnore"],
  [{ author: "Renovate[bot]" }, "exclude.authors"],
  [{ author: "robert" }, undefined],
  [{ sourceBranch: "sync/a/b" }, "exclude.sourceBranches"],
  [{ targetBranch: "pages" }, "exclude.targetBranches"],
  [{ targetBranch: "fix/pages" }, undefined],
])("skipReason of %j", async (facts, key) => {
  const policy = await policyFrom({
    ".riffle.yaml":
      "exclude: {prLabelsToIgnore: WIP, authors: '*[bot]', sourceBranches: sync/*, targetBranches: pages}",
  });
  const reason = skipReason(policy, {
    draft: false,
    labels: [],
    author: "a",
    sourceBranch: "b",
    targetBranch: "main",
    ...facts,
  });
  expect(reason && /\((.*)\)/.exec(reason)![1]).toBe(key);
});
