import { Console } from "node:console";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { globMatcher } from "@riffle/engine/text/glob";
import { afterAll, expect, test, vi } from "vitest";
import { removeScratchFolders, scratchFolder, writeFiles } from "../../test/support/git-folder.ts";
import { riffle } from "../../test/support/riffle-command.ts";
import { fromFnmatch, fromRegex } from "./foreign-globs.ts";

vi.stubEnv("RIFFLE_DATA_DIR", scratchFolder());
vi.stubGlobal("console", new Console(process.stdout, process.stderr));
afterAll(removeScratchFolders);

async function imported(files: Record<string, string>, name = ".riffle.yaml") {
  const root = scratchFolder();
  writeFiles(root, files);
  const { stdout, stderr } = await riffle("init", root, "--import");
  const { config, problems } = JSON.parse((await riffle("config", root, "--output", "json")).stdout);
  return { root, stdout, stderr, config, problems, text: readFileSync(join(root, name), "utf8") };
}

test.each([
  [
    ".coderabbit.yaml",
    `language: ja-JP
reviews:
  poem: false
  path_filters:
    - !src/gen/**
    - src/**
    - "**/*.svg"
  auto_review: {auto_incremental_review: false, labels: [ai, "!wip"], ignore_usernames: ["bot[bot]"]}`,
    {
      review: { language: "ja-JP", when: "first-push", labels: ["ai"] },
      include: { files: ["**/*.svg"] },
      exclude: {
        files: ["**", "!src/**", "!**/*.svg", "src/gen/**"],
        prLabelsToIgnore: ["wip"],
        authors: ["bot[bot]"],
      },
    },
    "reviews.poem",
  ],
  [
    ".pr_agent.toml",
    `[config]\ndisable_auto_feedback = true\nignore_pr_target_branches = ["^pages$", "a|b"]
[github_app]\nhandle_push_trigger = false\n[ignore]\nglob = ["go.sum", "*.pb.go"]`,
    {
      review: { when: "on-request" },
      exclude: { files: ["/go.sum", "**/*.pb.go"], targetBranches: ["pages"] },
    },
    "config.ignore_pr_target_branches (a|b)",
  ],
  [
    "greptile.json",
    '{"ignorePatterns": "# built\\ndist/\\n*.{a,b}", "triggerOnDrafts": true, "includeAuthors": ["a"], "instructions": "A"}',
    { review: { drafts: true }, exclude: { files: ["dist/", "*.{a,b}"] } },
    "includeAuthors",
  ],
  [
    "web/.greptile/config.json",
    '{"ignorePatterns": "*.snap\\n/old", "skipReview": "AUTOMATIC"}',
    { review: { when: "every-push" }, exclude: { files: ["web/**/*.snap", "web/old"] } },
    "skipReview",
  ],
  [
    ".cursor/config/bugbot.yaml",
    "triggers: {frequency: oncePerPr, x: 1}",
    { review: { when: "first-push" } },
    "triggers.x",
  ],
  [
    ".gemini/config.yaml",
    "have_fun: true\ncode_review: {max_review_comments: 12, comment_severity_threshold: HIGH}",
    { review: { maxInlineComments: 12, severity: "relaxed" } },
    "have_fun",
  ],
])("imports %s", async (name, text, config, lost) => {
  const result = await imported({ [name]: text });
  expect(result).toMatchObject({
    config,
    problems: [],
    text: expect.stringContaining("# Riffle's settings"),
  });
  expect(result.stdout).toContain(`No counterpart in Riffle:\n  ${name}: ${lost}\n`);
});

const GEMINI = {
  ".gemini/config.yaml": "ignore_patterns: [b]\ncode_review: {disable: true, max_review_comments: 3}",
};

test("keeps the team's values and comments, and changes nothing a second time", async () => {
  const own = "# Ours\nreview:\n  when: first-push # agreed\nexclude:\n  files:\n    - a # old\n";
  const { root, text, stdout } = await imported({ ...GEMINI, ".riffle.yaml": own });
  expect(text).toBe(`${own.replace("exclude", "  maxInlineComments: 3\nexclude")}    - b\n`);
  expect(stdout).toContain("review.when: kept first-push, not on-request");
  await riffle("init", root, "--import");
  expect(readFileSync(join(root, ".riffle.yaml"), "utf8")).toBe(text);
});

test.each([
  [".river-review.json", '{"exclude": {"files": "a"}}'],
  [".riffle.yml", "review:\nexclude:\n  files: a\n"],
])("writes to %s where that is in use", async (name, text) =>
  expect((await imported({ ...GEMINI, [name]: text }, name)).config).toMatchObject({
    review: { when: "on-request" },
    exclude: { files: ["a", "b"] },
  }),
);

test("nothing applies before the import, and a broken file of ours is left alone", async () => {
  const root = scratchFolder();
  writeFiles(root, GEMINI);
  expect((await riffle("init", root)).stdout).toContain("riffle init --import");
  expect(JSON.parse((await riffle("config", root, "--output", "json")).stdout).origins).toEqual({});
  writeFiles(root, { ".riffle.yaml": "gate: [" });
  await expect(riffle("init", root, "--import")).rejects.toThrow("Nothing was imported");
});

test.each([
  [fromFnmatch("src/*.py"), ["src/a.py", "src/a/b.py"], ["a/src/a.py"]],
  [fromFnmatch("test_*.py"), ["test_a.py", "test_a/b/c.py"], ["a/test_a.py"]],
  [fromFnmatch("**/gen/*"), ["gen/a", "a/gen/b/c"], ["regen/a"]],
  [fromRegex("^docs/.*\\.md$", true), ["docs/a/b.md"], ["docs/a.mdx", "a/docs/a.md"]],
  [fromRegex("release"), ["release", "a/pre-release/1"], ["main"]],
])("%s matches as its source does", (glob, matched, passed) =>
  expect([...matched, ...passed].filter(globMatcher([glob]))).toEqual(matched),
);
