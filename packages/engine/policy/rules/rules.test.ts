import { describe, expect, test } from "vitest";
import { type Files, MemoryRepository } from "../../../../test/support/memory-repository.ts";
import { policyFrom } from "../../../../test/support/policy.ts";
import { loadChange } from "../../change/load.ts";
import { countTokens } from "../../text/tokens.ts";
import { selectGuidance } from "../guidance.ts";
import { describeProblem, policyReport } from "../report.ts";

async function guidanceFor(files: Files, edits: Files) {
  const repository = new MemoryRepository();
  const change = await loadChange(
    repository.diff(repository.commit({}), repository.commit(edits)),
    repository,
  );
  const policy = await policyFrom(files, { changedPaths: Object.keys(edits) });
  return { policy, change, ...selectGuidance(policy, change) };
}

/** Each rule in these tests is one word in capitals. */
async function rulesFor(files: Files, path: string, code = "x\n") {
  const { rules, policy } = await guidanceFor(files, { [path]: code });
  const words = rules.flatMap(({ text }) => text.match(/\bR_[A-Z]+/g) ?? []).map((word) => word.slice(2));
  return [...words.sort(), ...policy.problems.map(describeProblem)].join(" ");
}

const CASES: [string, Record<string, string>, Record<string, string>][] = [
  [
    "our own",
    {
      ".riffle/rules.d/sql.md": '---\napplyTo: "*.sql"\n---\nR_SQL',
      ".riffle/rules.d/rest.md": "---\nR_RULED\n---\nR_BELOW",
      "pay/.riffle.yaml": "review:\n  additionalInstructions: R_SAID",
      "pay/.riffle/rules.md": "R_PAY",
      "pay/.riffle/rules.d/api.md": '---\napplyTo: ["api/**", "*.proto"]\n---\nR_API',
    },
    {
      "db/a.sql": "BELOW RULED SQL",
      "pay/api/a.ts": "API BELOW PAY RULED SAID",
      "pay/a.ts": "BELOW PAY RULED SAID",
      "payroll/api/a.ts": "BELOW RULED",
    },
  ],
  [
    "CodeRabbit",
    {
      ".coderabbit.yaml": `reviews:
  path_filters: ["!**/*.go"]
  path_instructions:
    - path: "**/*.{go,mod}"
      instructions: &go |
        R_GO
        - **Bold**
    - path: "*.md"
      instructions: R_TOP
    - path: "tools/!(old|test)/**"
      instructions: *go
knowledge_base:
  code_guidelines:
    filePatterns: ["**/STANDARDS.md", {files: "docs/sql-*.md", applyTo: "db/**"}]`,
      "web/STANDARDS.md": "R_STANDARD",
      "docs/sql-style.md": "R_SQL",
      "web/.coderabbit/instructions/a.md": '---\npaths: ["**/*.ts"]\nexclude: ["**/*.d.ts"]\n---\nR_TS',
    },
    {
      "a/b.go": "GO",
      "tools/new/a.sh": "GO",
      "tools/old/a.sh": "",
      "a.md": "TOP",
      "docs/a.md": "",
      "db/a.sql": "SQL",
      "web/a.ts": "STANDARD TS",
      "web/a.d.ts": "STANDARD",
    },
  ],
  [
    "PR-Agent",
    {
      ".pr_agent.toml": '[pr_reviewer]\nextra_instructions = """\nR_EXTRA\n"""\n[ignore]\nglob = ["*"]',
      "best_practices.md": "R_BEST",
      "a/best_practices.md": "R_NOT",
    },
    { "a/b.py": "BEST EXTRA" },
  ],
  [
    "Greptile",
    {
      "greptile.json": '{"instructions": "R_SUPERSEDED"}',
      ".greptile/config.json":
        '{"instructions": "", "rules": [{"id": "log", "rule": "R_LOG"}, {"rule": "R_OFF", "enabled": false}]}',
      ".greptile/files.json": '[{"path": "docs/web.md", "scope": ["web/**"]}, {"path": "gone.md"}]',
      "docs/web.md": "R_WEB",
      "api/.greptile/config.json":
        '{"disabledRules": ["log"], "rules": [{"rule": "R_SRC", "scope": ["src/**"]}]}',
      "api/.greptile/rules.md": "R_API",
    },
    { "web/a.ts": "LOG WEB", "api/src/a.ts": "API SRC", "api/a.ts": "API", "src/a.ts": "LOG" },
  ],
  [
    "Greptile's single file",
    { "greptile.json": '{"customContext": {"rules": [{"rule": "R_LIB", "scope": ["lib/**"]}]}}' },
    { "lib/a.py": "LIB", "a.py": "" },
  ],
  [
    "Bugbot and Gemini",
    {
      ".cursor/BUGBOT.md": "R_TOP, and see [this](../docs/more.md) or [that](https://example.com/a.md)",
      "docs/more.md": "R_LINKED",
      "a/b/c/.cursor/BUGBOT.md": "R_DEEP",
      ".gemini/styleguide.md": "R_GEMINI",
    },
    { "a/b/c/d.go": "DEEP GEMINI LINKED TOP", "a/d.go": "GEMINI LINKED TOP" },
  ],
  [
    "Cursor",
    {
      ".cursor/rules/always.mdc": "---\ndescription: \nglobs: *.rb\nalwaysApply: true\n---\nR_ALWAYS",
      ".cursor/rules/a/ts.mdc": "---\ndescription: Style: types\nglobs: *.ts,src/**/*.{ts,tsx}\n---\nR_TS",
      ".cursor/rules/list.mdc": '---\nglobs: ["**/*.css", "**/*.less"]\n---\nR_CSS',
      ".cursor/rules/topic.mdc": "---\ndescription: When writing migrations\nglobs:\n---\nR_TOPIC",
      ".cursor/rules/manual.mdc": "---\n---\nR_MANUAL",
      "web/.cursor/rules/a.mdc": '---\nglobs: "*.vue"\n---\nR_VUE',
    },
    {
      "a.ts": "ALWAYS TS",
      "src/a/b.tsx": "ALWAYS TS",
      "lib/a.ts": "ALWAYS",
      "a/b.less": "ALWAYS CSS",
      "db/migration/1.sql": "ALWAYS TOPIC",
      "web/a.vue": "ALWAYS VUE",
    },
  ],
  [
    "Copilot",
    {
      ".github/instructions/go.instructions.md": '---\napplyTo: "**/*.go,*.mod"\n---\nR_GO',
      ".github/instructions/a/not.instructions.md":
        '---\napplyTo: "**"\nexcludeAgent: code-review\n---\nR_NOT',
      ".github/instructions/manual.instructions.md": "R_MANUAL",
    },
    { "a/b.go": "GO", "go.mod": "GO", "a/go.mod": "" },
  ],
];

const FORMS: Record<string, (text: string, path: string) => string> = {
  clean: (text) => text,
  "a byte-order mark and CRLF": (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
  "unquoted globs": (text, path) =>
    /\.(?:json|toml)$/.test(path) ? text : text.replace(/"([^"]*\*[^"]*)"/g, "$1"),
};

describe.each(CASES)("%s", (_, files, expected) => {
  test.each(Object.entries(FORMS))("keep their scope: %s", async (_, form) => {
    const saved = Object.fromEntries(Object.entries(files).map(([path, text]) => [path, form(text, path)]));
    const found = await Promise.all(
      Object.keys(expected).map(async (path) => [path, await rulesFor(saved, path)]),
    );
    expect(Object.fromEntries(found)).toEqual(expected);
  });
});

test("one key turns other reviewers' files off", async () => {
  const files = Object.assign({}, ...CASES.slice(1).map(([, files]) => files), {
    ".riffle.yaml": "review: {readOtherReviewers: false}",
    ".pr_agent.toml": "[broken",
    "AGENTS.md": "R_AGENTS",
  });
  expect(await rulesFor(files, "a/b.go")).toBe("AGENTS");
});

test.each([
  [".coderabbit.yaml", "reviews:\n  path_instructions: [\n"],
  [".coderabbit.yaml", new Uint8Array([0, 1])],
  [".coderabbit.config.ts", "export default {}"],
  [".pr_agent.toml", "[pr_reviewer\n"],
  ["greptile.json", '{"rules": 3}'],
  [".cursor/rules/a.mdc", "---\nalwaysApply: often\n---\nR_LOST"],
])("a broken %s is a warning", async (file, text) => {
  const { problems, rules } = await policyFrom({ [file]: text });
  expect([problems, rules]).toMatchObject([[{ level: "warning", file }], []]);
});

test("what is written for authors is marked so", async () => {
  const files = { ".cursorrules": "Use tabs", "a/REVIEW.md": "Use spaces" };
  expect((await guidanceFor(files, { "a/b.ts": "x", "c.ts": "x" })).rules).toMatchObject([
    { name: "a/REVIEW.md", forAuthors: false },
    { name: ".cursorrules", forAuthors: true, text: expect.stringContaining("Written for authors") },
  ]);
});

test("imports stay in the repository, and end", async () => {
  const files = {
    ".riffle.yaml": "security: {redact: {denyFiles: private.md}}",
    ".riffle/rules.md": "See @../docs/a.md, @gone.md and @../../up.md. Ask @ada or a@docs/c.md\n`@docs/c.md`",
    "docs/a.md": "---\ntitle: R_HEAD\n---\nR_A @b.md @../.env @private.md",
    "docs/b.md": "R_B @a.md\n```\n@c.md\n```",
    "docs/c.md": "R_C",
    "docs/private.md": "R_PRIVATE",
    ".env": "R_ENV",
    "web/CLAUDE.md": "@style.md\n@~/.claude/mine.md",
    "web/style.md": "R_WEB",
  };
  expect(await rulesFor(files, "a.ts")).toBe(
    "A B .riffle/rules.md: gone.md is not read: no such file in the repository" +
      " .riffle/rules.md: ../../up.md is not read: no such file in the repository" +
      " docs/a.md: private.md is not read: it is a denied file",
  );
  expect(await rulesFor(files, "web/a.ts")).toMatch(/^A B WEB /);
  const { policy, change } = await guidanceFor(files, { "docs/b.md": "x", "docs/c.md": "x" });
  expect(policyReport(policy, change.files).editedFiles).toEqual(["docs/b.md"]);
});

const filler = (count: number) =>
  Array.from(
    { length: count },
    (_, n) => `## Topic ${n}\n${"Keep the garden tidy and water it. ".repeat(9)}\n\n`,
  ).join("");

test("where rules do not all fit, those that concern the change go first", async () => {
  const files = {
    ".riffle/rules.md": "R_SHORT",
    ".riffle/rules.d/long.md": filler(150),
    "AGENTS.md": `${filler(150)}## Money\nR_REFUND: refunds are booked to the ledger.\n\n${filler(5)}`,
    "pay/CLAUDE.md": "R_FOLDER",
  };
  const { rules, report } = await guidanceFor(files, { "pay/a.ts": "bookRefund(ledger);\n" });
  const text = rules.map((rule) => rule.text).join("\n");
  expect(text.match(/R_[A-Z]+/g)).toEqual(["R_SHORT", "R_REFUND", "R_FOLDER"]);
  expect(text).toContain("[…]\n## Money");
  expect(countTokens(text)).toBeLessThanOrEqual(6000);
  expect(report.rules.map(({ state }) => state)).toEqual(["used", "truncated", "truncated", "used"]);
});

test("guidance can be had for some of the files", async () => {
  const files = { "a/REVIEW.md": "A", "b/REVIEW.md": "B" };
  const { policy, change } = await guidanceFor(files, { "a/x.ts": "x", "b/x.ts": "x" });
  expect(selectGuidance(policy, change, { paths: ["b/x.ts"] }).rules).toMatchObject([
    { name: "b/REVIEW.md" },
  ]);
});

test.each([
  ["by its globs", 'applyTo: "pay/**"', "Check it."],
  ["by its trigger", 'applyTo: "**"\ntrigger: bookRefund', "Check it."],
  ["by its subject", 'applyTo: "**"', "Refunds are booked to the ledger."],
])("a skill that is specific %s is not crowded out", async (_, fields, body) => {
  const skill = (id: string, fields: string, body: string) => ({
    [`.riffle/skills/${id}/SKILL.md`]: `---\nid: ${id}\nname: N\ndescription: D\ncategory: core\n${fields}\n---\n${body}${filler(45)}`,
  });
  const files = { ...skill("a-trivial", 'applyTo: "**"', ""), ...skill("z-specific", fields, body) };
  const { skills } = await guidanceFor(files, { "pay/a.ts": "bookRefund(ledger);\n" });
  expect(skills.map(({ id }) => id)).toEqual(["z-specific"]);
});
