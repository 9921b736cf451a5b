import { Console } from "node:console";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { gitFolder, removeScratchFolders, scratchFolder, writeFiles } from "../../test/support/git-folder.ts";
import { riffle } from "../../test/support/riffle-command.ts";
import { readUserConfig } from "../user-config.ts";

vi.stubEnv("RIFFLE_DATA_DIR", scratchFolder());
vi.stubGlobal("console", new Console(process.stdout, process.stderr));
afterAll(removeScratchFolders);

test.each([
  ["a repository", () => gitFolder().root],
  ["a plain folder", scratchFolder],
])("init writes valid files in %s, and its template is no rule", async (_, folder) => {
  const root = folder();
  await riffle("init", root);
  const { stdout, code } = await riffle("config", root, "--output", "json");
  expect([code, JSON.parse(stdout)]).toMatchObject([0, { problems: [], rules: [], overridden: [] }]);
});

test("init neither overwrites nor hides a team's files", async () => {
  const { root } = gitFolder({ ".river-review.yml": "", ".riffle/rules.md": "Ours" });
  expect((await riffle("init", root)).stdout).toContain("Kept .river-review.yml");
  expect([
    existsSync(join(root, ".riffle.yaml")),
    readFileSync(join(root, ".riffle/rules.md"), "utf8"),
  ]).toEqual([false, "Ours"]);
});

test("init does not write through a link", async () => {
  const [{ root }, outside] = [gitFolder(), scratchFolder()];
  symlinkSync(outside, join(root, ".riffle"));
  await expect(riffle("init", root)).rejects.toThrow(".riffle is a symbolic link");
});

test("config shows origins and problems, and exits 1 on an error only", async () => {
  const { root, write } = gitFolder({
    ".riffle.yaml": "review:\n  language: ja\n  draft: true\n",
    ".gitignore": ".reviewer\n",
    ".reviewer/a.md": "Is it?",
  });
  const warned = await riffle("config", root);
  expect(warned.code).toBe(0);
  expect(warned.stdout + warned.stderr).toMatch(
    /review.language +"ja" +.riffle.yaml:2\n.*House rules \(present\).*Did you mean review.drafts/s,
  );
  write({ ".riffle.yaml": "gate:\n  failOn: often\n" });
  expect(await riffle("config", root)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("error: .riffle.yaml:2: gate.failOn"),
  });
});

test("skills new writes a skill that validates and is listed, once", async () => {
  const { root, write } = gitFolder();
  await riffle("skills", "new", "dropped-errors", root);
  expect(await riffle("skills", "validate", root)).toEqual({
    code: 0,
    stderr: "",
    stdout: "Valid skills: 1 of the team's, 9 built in.\n",
  });
  expect((await riffle("skills", "list", root)).stdout).toContain(".riffle/skills/dropped-errors/SKILL.md");
  await expect(riffle("skills", "new", "dropped-errors", root)).rejects.toThrow("exists already");
  await expect(riffle("skills", "new", "../up", root)).rejects.toThrow("letters, digits");
  write({ ".riffle/skills/b/SKILL.md": "---\nid: b\napplyTo: '*'\n---\nText" });
  expect(await riffle("skills", "validate", root)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("name: is required"),
  });
});

test("the user's tier is ours, or else River Review's, unless it is turned off", () => {
  const { root: HOME, write } = gitFolder({ ".river-review/config.json": "theirs" });
  expect(readUserConfig({ HOME })).toMatchObject({ text: "theirs" });
  write({ ".riffle/config.yml": "ours" });
  expect(readUserConfig({ HOME })).toMatchObject({ text: "ours" });
  expect(readUserConfig({ HOME, RIFFLE_DISABLE_GLOBAL_CONFIG: "1" })).toBeUndefined();
  expect(readUserConfig({ HOME, RIVER_REVIEW_DISABLE_GLOBAL_CONFIG: "1" })).toBeUndefined();
});

test("config shows the central policy's values, what its lock overrode, and each folder's", async () => {
  const central = scratchFolder();
  writeFiles(central, {
    ".riffle.yaml": "locked: [gate.failOn]\nscopes:\n  - repositories: acme/api\n    gate: {failOn: major}\n",
  });
  const { root, git } = gitFolder({
    ".riffle.yaml": "gate:\n  failOn: off\n",
    "a/b/.riffle.yaml": "review: {depth: deep}",
    "a/b/.cursor/rules/c.mdc": "---\nglobs: *.ts\n---\nText",
  });
  git("remote", "add", "origin", "git@forge.test:acme/api.git");
  vi.stubEnv("RIFFLE_POLICY_REPOSITORY", central);
  onTestFinished(() => void vi.stubEnv("RIFFLE_POLICY_REPOSITORY", undefined));
  const { stdout, code } = await riffle("config", root);
  expect(code).toBe(0);
  expect(stdout).toMatch(/gate.failOn +"major" +central:.riffle.yaml:4, locked by central:.riffle.yaml:1\n/);
  expect(stdout).toMatch(/Overridden by a lock:\n +gate.failOn +"off" +.riffle.yaml:2\n/);
  expect(stdout).toMatch(/a\/b\/ review.depth +"deep".*c.mdc: files in a\/b\/ that match \/\*.ts/s);
  expect((await riffle("config", root, "--repository", "acme/web")).stdout).toMatch(/gate.failOn +not set/);
  vi.stubEnv("RIFFLE_POLICY_REPOSITORY", join(central, "gone"));
  expect(await riffle("config", root)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("cannot be read"),
  });
});
