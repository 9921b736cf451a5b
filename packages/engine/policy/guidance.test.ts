import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, expect, test } from "vitest";
import { type Files, MemoryRepository } from "../../../test/support/memory-repository.ts";
import { policyFrom } from "../../../test/support/policy.ts";
import { assetPath } from "../asset-path.ts";
import { loadChange } from "../change/load.ts";
import { countTokens } from "../text/tokens.ts";
import { selectGuidance } from "./guidance.ts";
import { phasesOf } from "./phases.ts";

function changeOf(before: Files, after: Files) {
  const repository = new MemoryRepository();
  return loadChange(repository.diff(repository.commit(before), repository.commit(after)), repository);
}

const skill = (id: string, fields = "", body = `Body of ${id}`) => ({
  [`.riffle/skills/${id}/SKILL.md`]: `---\nid: ${id}\nname: N\ndescription: D\ncategory: midstream\napplyTo: "*.ts"\n${fields}\n---\n${body}\n`,
});

const change = await changeOf({}, { "src/a.ts": "run(query);\n" });

async function choose(files: Files, options = {}) {
  const { skills, report } = selectGuidance(await policyFrom(files), change, options);
  return {
    selected: skills.map(({ id }) => id),
    skipped: Object.fromEntries(report.skippedSkills.map(({ id, reason }) => [id, reason])),
  };
}

describe("built-in skills", async () => {
  const policy = await policyFrom();
  const tree = (folder: string) =>
    Object.fromEntries(
      readdirSync(folder, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => join(entry.parentPath, entry.name))
        .map((path) => [relative(folder, path), readFileSync(path)]),
    );

  test("all nine load, and an ordinary change pays for none", async () => {
    expect([policy.skills.length, policy.problems, (await choose({})).selected]).toEqual([9, [], []]);
  });

  test.each(
    policy.skills.flatMap(({ id }) => [
      [id, "should-detect"],
      [id, "should-not-detect"],
    ]),
  )("%s is selected for its %s case", async (id, name) => {
    const folder = assetPath(`skills/${id}/fixtures/${name}`);
    const { skills } = selectGuidance(
      policy,
      await changeOf(tree(`${folder}/before`), tree(`${folder}/after`)),
    );
    expect(skills.map((chosen) => chosen.id)).toContain(id);
  });
});

test.each([
  ["docs/adr/1.md", ["upstream"]],
  ["src/a.ts", ["midstream"]],
  ["src/a.test.ts", ["downstream"]],
  ["db/migrations/1.py", ["midstream", "downstream"]],
])("phases of %s", (path, phases) => expect(phasesOf([path])).toEqual(phases));

test("every skill is selected or skipped with a reason", async () => {
  const files = {
    ...skill("plain", "owner: someone"),
    ...skill("first", "priority: 5\ntrigger: '^\\+run'"),
    ...skill("quiet", "trigger: '(a+)+$x'"),
    ...skill("adr", "inputContext: [diff, adr]"),
    ...skill("coverage", "dependencies: coverage_report"),
    ...skill("long", "", "word ".repeat(7000)),
    "skills/registry.yaml": "recommendations:\n  few:\n    skills: [plain]",
  };
  expect(await choose(files)).toMatchObject({
    selected: ["first", "plain"],
    skipped: {
      quiet: "no changed line matches its trigger",
      adr: "needs the context adr (--context)",
      coverage: "needs the dependency coverage_report (--dependency)",
      long: "over the 6000 tokens for skills",
      "test-gap": "its phase is downstream",
      "loading-state": "no changed file matches its applyTo",
    },
  });
  expect((await choose(files, { context: ["adr"], dependencies: ["coverage_report"] })).selected).toEqual([
    "first",
    "adr",
    "coverage",
    "plain",
  ]);
  expect((await choose(files, { skillSet: "few" })).selected).toEqual(["plain"]);
  expect((await choose(files, { phase: "upstream" })).selected).toEqual([]);
  await expect(choose(files, { skillSet: "constructor" })).rejects.toThrow(/The sets are: .*few/);
});

test("a team's skill replaces ours, an agent's is passed over, and a broken one is named", async () => {
  const { skills, problems } = await policyFrom({
    ...skill("test-gap"),
    ...skill("broken", "severity: dire"),
    "skills/midstream/pdf/SKILL.md": "---\nname: pdf\ndescription: Reads: PDFs\n---\nUse it.",
  });
  expect(skills.filter(({ builtIn }) => !builtIn).map(({ id }) => id)).toEqual(["test-gap"]);
  expect(skills).toHaveLength(9);
  expect(problems).toMatchObject([
    { level: "error", file: ".riffle/skills/broken/SKILL.md", line: 7, key: "severity" },
  ]);
});

test("rules keep to their folder and their budget, and what does not fit is reported", async () => {
  const files = {
    ".riffle/rules.md": "Short",
    "src/REVIEW.md": "A long rule.\n".repeat(3000),
    "lib/REVIEW.md": "Elsewhere",
    "AGENTS.md": "A last rule. ".repeat(60),
  };
  const policy = await policyFrom(files, { changedPaths: ["src/a.ts", "lib/a.ts"] });
  const { rules, report } = selectGuidance(policy, change);
  expect(report.rules.map(({ path, state }) => `${path} ${state}`)).toEqual([
    ".riffle/rules.md used",
    "src/REVIEW.md truncated",
    "AGENTS.md omitted",
  ]);
  expect(countTokens(rules.map(({ text }) => text).join(""))).toBeLessThanOrEqual(6000);
});
