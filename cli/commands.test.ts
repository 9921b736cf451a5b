import { Console } from "node:console";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Command } from "commander";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { listen } from "../test/simulators/listen.ts";
import { gitFolder, removeScratchFolders, scratchFolder } from "../test/support/git-folder.ts";
import { riffle } from "../test/support/riffle-command.ts";
import { addCommands, COMMANDS } from "./commands.ts";

process.env.RIFFLE_DATA_DIR = scratchFolder();
vi.stubGlobal("console", new Console(process.stdout, process.stderr));
afterEach(() => vi.unstubAllEnvs());
afterAll(removeScratchFolders);

/** Parses as the command does, and runs nothing. Resolves to what was printed. */
async function parsed(...args) {
  let text = "";
  const program = new Command("riffle").enablePositionalOptions().exitOverride();
  program.configureOutput({ writeOut: (more) => (text += more) });
  await addCommands(program, args);
  program.hook("preAction", () => Promise.reject({ exitCode: 0 }));
  await expect(program.parseAsync(args, { from: "user" })).rejects.toMatchObject({ exitCode: 0 });
  return text;
}

test("the help groups the commands by job, and fits 80 columns", async () => {
  const help = await parsed("--help");
  expect(help).toMatch(/Review a change:\n {2}review.*Run it for a team:\n {2}setup.*Examples:/s);
  expect(help).not.toMatch(/^Commands:|.{81}/m);
});

test.each(Object.entries(COMMANDS))(
  "%s takes its examples, and lists rare options only if asked",
  async (name, entry) => {
    for (const words of entry.examples ?? []) await parsed(name, ...words.split(" ").filter(Boolean));
    const words = name === "setup" ? [name, "github"] : [name];
    for (const flag of entry.rare ?? []) {
      expect(await parsed(...words, "--help")).not.toContain(`\n  ${flag} `);
      expect(await parsed(...words, "--help-all")).toContain(`\n  ${flag} `);
    }
  },
);

test("init says that a folder is outside git", async () => {
  expect((await riffle("init", scratchFolder())).stderr).toMatch(/not in a git repository.*git init/);
  expect((await riffle("init", gitFolder({ a: "a" }).root)).stderr).toBe("");
});

test("settings that lack their dot are named, here and in a central policy", async () => {
  const misnamed = gitFolder({ "riffle.yaml": "gate: {failOn: major}", "riffle.json": "{}" });
  expect((await riffle("config", misnamed.root)).stderr).toBe(
    "warning: riffle.yaml: not read: rename it to .riffle.yaml\n",
  );
  const proper = gitFolder({ ".riffle.yaml": "{}", "riffle.yaml": "another: tool" });
  expect((await riffle("config", proper.root)).stderr).toBe("");
  vi.stubEnv("RIFFLE_POLICY_REPOSITORY", misnamed.root);
  expect((await riffle("config", proper.root)).stderr).toContain("central:riffle.yaml: not read: rename it");
});

test("a mistyped policy folder is named in plain words", async () => {
  const missing = join(scratchFolder(), "polcy");
  vi.stubEnv("RIFFLE_POLICY_REPOSITORY", missing);
  expect(await riffle("config", scratchFolder())).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`there is no folder ${missing}\n`),
  });
});

test("a lower-case skill.md is named", async () => {
  const { root } = gitFolder({
    ".riffle/skills/a/skill.md": "x",
    ".riffle/skills/a/fixtures/b/skill.md": "x",
    "docs/skill.md": "x",
  });
  for (const command of [["skills", "validate"], ["config"]])
    expect((await riffle(...command, root)).stderr).toMatch(
      /^warning: .riffle\/skills\/a\/skill.md: .*SKILL.md.*\n$/,
    );
});

test.each([
  ["a/case.yaml", "kind: bugg", /case.yaml: title is missing; kind: expected one of/],
  ["a/case.yaml", "{title: a, kind: clean, defect: []}", /Unrecognized key: "defect"/],
  ["a/case.yaml", "{title: a, kind: clean, project: ../shop}", /the folder ..\/shop does not exist/],
  ["b/case.yaml", "{title: a, kind: clean}", /has no change/],
  ["a/case.yaml", "{title: a, kind: bug}", /must list its defects/],
  ["c.jsonl", '\n{"repo":', /c.jsonl:2: not valid JSON/],
  ["c.jsonl", '{"repo":"a","base_sha":"b","findings":[]}', /c.jsonl:1: head_sha is missing$/],
])("a bad case in %s names its fault: %s", async (name, text, message) => {
  const folder = scratchFolder();
  for (const made of ["a/after", dirname(name)]) mkdirSync(join(folder, made), { recursive: true });
  writeFileSync(join(folder, name), text);
  const cases = name.endsWith("jsonl") ? join(folder, name) : folder;
  await expect(riffle("eval", "--cases", cases, "--repos", folder)).rejects.toThrow(message);
});

test("doctor blames a dead forge's address and not its token", async () => {
  const { origin, close } = await listen(async () => new Response());
  await close();
  const settings = {
    GITHUB_API_URL: origin,
    GITLAB_URL: origin,
    GITHUB_TOKEN: "dummy",
    GITLAB_TOKEN: "dummy",
  };
  for (const [name, value] of Object.entries(settings)) vi.stubEnv(name, value);
  const { stdout, code } = await riffle("doctor");
  expect(code).toBe(1);
  for (const name of ["GITHUB_API_URL", "GITLAB_URL"])
    expect(stdout).toContain(`Fix: Correct ${name}, or let this machine reach ${origin}`);
  expect(stdout).not.toContain("--token-stdin");
});
