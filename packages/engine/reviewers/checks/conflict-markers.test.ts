import { expect, test } from "vitest";
import { Branch } from "../../../../test/support/engine.ts";
import { scriptedModels } from "../../../../test/support/scripted-answers.ts";

const conflict = (size = 7) =>
  `${"<".repeat(size)} HEAD\na\n${"=".repeat(size)}\nb\n${">".repeat(size)} main\n`;

/** `%` stands where the markers are added. With `isNew`, the whole file is. */
async function reported(path, template, { isNew = false, markers = conflict() } = {}) {
  const before = isNew ? { "README.md": "Shop\n" } : { [path]: template.replace("%", "a\n") };
  const { findings } = await new Branch(before, { [path]: template.replace("%", markers) }).review(
    scriptedModels([]),
  );
  return findings.map(({ line }) => line);
}

test.each([
  ["a stray backtick in Python", "a.py", "# the ` key\n%", 2],
  ["a backtick in a string", "a.js", 'const tick = "`";\n%', 2],
  ["triple quotes in a comment", "a.go", 'package a // """\n%', 2],
  ["a backtick in a language with no parser", "a.kt", "// it`s late\n%", 2],
  ["a backtick in configuration", "a.yml", "key: it`s\n%", 2],
  ["a fence inside a longer fence", "a.md", "````\n```\n````\n%", 4],
  ["a fence that never closes", "a.md", "```\n%", 2],
])("reports markers below %s", async (_, path, template, line) => {
  expect(await reported(path, template, { isNew: true })).toEqual([line]);
});

test.each([
  ["a.py", 'TEXT = """\n%"""\n'],
  ["a.py", "TEXT = '''\n%'''\n"],
  ["a.ts", "const text = `\n%`;\n"],
  ["a.go", "package a; const text = `\n%`\n"],
  ["a.kt", 'val text = """\n%"""\n'],
  ["a.md", "```\n%```\n"],
  ["a.md", "~~~\n%~~~\n"],
])(
  "in %s, markers are deliberate in a new quotation, and a conflict in an old one",
  async (path, template) => {
    expect(await reported(path, template, { isNew: true })).toEqual([]);
    expect(await reported(path, template)).toEqual([2]);
  },
);

test("a test may add markers to a string that it had", async () => {
  expect(await reported("merge.test.ts", "const text = `\n%`;\n")).toEqual([]);
});

test("reports longer markers and a closing one alone, but no banner", async () => {
  expect(await reported("a.txt", "%", { markers: conflict(8) })).toEqual([1]);
  expect(await reported("a.txt", "%", { markers: ">>>>>>> main\n" })).toEqual([1]);
  expect(await reported("a.txt", "%", { markers: ">>>>>>>>>>>> Step one\n" })).toEqual([]);
});
