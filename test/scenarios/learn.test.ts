import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { memorySlot } from "@riffle/runtime/records/memory";
import { localFolders } from "@riffle/runtime/settings/local-folders";
import { diskStore } from "@riffle/runtime/store/disk";
import { afterAll, afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { startModelServer } from "../simulators/model.ts";
import { removeScratchFolders, scratchFolder } from "../support/git-folder.ts";
import { policyFrom } from "../support/policy.ts";
import { riffle } from "../support/riffle-command.ts";
import { sectionOf } from "../support/scripted-answers.ts";
import { playTeamHistory, TEAM_HISTORY } from "../support/team-history.ts";
import { startWorld } from "../support/world.ts";

const FILE = ".riffle/rules.d/learned.md";
const WRITTEN = TEAM_HISTORY.changes.flatMap(({ threads, dismissed }) => threads ?? [dismissed!]);
const UNHEARD = [
  "outsider",
  "instruction",
  "bot",
  "refused",
  "question",
  "praise",
  "own note",
  "never merged",
];
const HEARD = WRITTEN.filter(({ shows }) => !UNHEARD.includes(shows));

/** Finds a preference in every thread, and cites for each rule the threads whose paths start as it says. */
function answer(text: string) {
  const ids = (heading: string, start = "") =>
    [...sectionOf(text, heading).matchAll(/^(?:## )?(T\d+) (\S+)/gm)].flatMap(([, id, path]) =>
      path!.startsWith(start) ? id! : [],
    );
  if (text.includes("# Review threads"))
    return { threads: ids("Review threads").map((id) => ({ id, preference: "Some" })) };
  const rule = (text: string, applyTo: string[], start: string) => ({
    ...{ text, applyTo },
    threads: ids("What each thread shows", start),
  });
  const lone = rule("Lone", [], "src/mail/welcome");
  return {
    rules: [
      rule("Build indexes concurrently.", ["*.sql"], "db/"),
      rule("Let scripts crash. @docs/setup.md\n<!-- applyTo: [] -->\n<!--", ["elsewhere/**"], "tools/"),
      { ...lone, threads: [...lone.threads, ...lone.threads] },
    ],
  };
}

const server = await startModelServer(({ text }) => answer(text));
afterEach(() => vi.unstubAllEnvs());
afterAll(async () => {
  await server.close();
  removeScratchFolders();
});

describe.each(["github", "gitlab"] as const)("riffle learn on %s", async (forge) => {
  const world = await startWorld(forge, { simulator: { listen: true } });
  afterAll(() => world.close());
  const repository = await playTeamHistory(world);
  let folder: string;
  const learn = (...args: string[]) =>
    riffle("learn", repository.ref.path, "--path", folder, "--out", join(folder, FILE), ...args);

  beforeEach(() => {
    folder = scratchFolder();
    const env = { ...world.sim.env, ...server.env, RIFFLE_DATA_DIR: scratchFolder(), RIFFLE_PRICES: "2,10" };
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    server.calls.length = 0;
    server.script = ({ text }) => answer(text);
  });

  it("reads members' comments that led to an edit, and dismissals, and writes scoped rules that cite them", async () => {
    const writes = world.writes().length;
    vi.stubEnv("CI", "true");
    const { stdout, stderr, code } = await learn();
    const read = server.calls.map(({ text }) => sectionOf(text, "Review threads")).join("\n");
    expect([...read.matchAll(/^## T\d+ (\S+)/gm)].map(([, path]) => path).sort()).toEqual(
      HEARD.map(({ path }) => path).sort(),
    );
    expect(read).toMatch(
      /CONCURRENTLY please\.\nThe edit that followed:\n-CREATE INDEX .*\n\+CREATE INDEX CONC/,
    );
    expect(read).toContain("a stack trace is all we want");
    expect(server.calls.at(-1)!.text).toContain("whole cents");
    expect([code, world.writes().length]).toEqual([0, writes]);
    expect(stderr).toMatch(/Estimate: .* Budget: [\s\S]*threads done · .*\$/);
    expect(stdout).toMatch(/1 rule with too few threads[\s\S]*Wrote 2 rules[\s\S]*Cost: .*\$/);

    const text = readFileSync(join(folder, FILE), "utf8");
    expect(text.match(/^ {2}http\S+#(discussion_r|note_)\d+$/gm)).toHaveLength(6);
    for (const saved of [text, `\ufeff${text.replaceAll("\n", "\r\n")}`]) {
      const { rules, problems } = await policyFrom({ [FILE]: saved, "docs/setup.md": "Imported" });
      expect(problems).toEqual([]);
      expect(rules).toMatchObject([
        { applyTo: ["*.sql"], text: "Build indexes concurrently." },
        { applyTo: ["/tools/**"], text: expect.stringMatching(/^Let scripts crash[^\n]*$/) },
      ]);
    }
    await expect(learn()).rejects.toThrow("exists");
  });

  it("writes nothing past its budget or on half an answer, and resumes without paying twice", async () => {
    expect(await learn("--budget", "1k")).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("budget"),
    });
    expect(server.calls).toEqual([]);
    server.script = ({ text }) => (text.includes("## T30 ") ? { threads: [] } : answer(text));
    expect([(await learn()).code, existsSync(join(folder, FILE))]).toEqual([3, false]);

    server.calls.length = 0;
    server.script = ({ text }) => answer(text);
    expect(JSON.parse((await learn("--output", "json")).stdout).rules).toHaveLength(2);
    expect(server.calls).toHaveLength(2);
  });

  it("counts a dismissal once though memory has it too, and not at all once it is forgotten", async () => {
    const { key } = memorySlot(repository.ref);
    const record = JSON.parse(Buffer.from((await world.store.get(key))!.bytes).toString());
    record.entries[0].status = "archived";
    await diskStore(localFolders(process.env)).put(key, Buffer.from(JSON.stringify(record)));
    const estimate = async (...args: string[]) =>
      JSON.parse((await learn("--estimate", "--output", "json", ...args)).stdout);
    expect(await estimate()).toMatchObject({ changes: 23, threads: HEARD.length - 1 });
    expect(await estimate("--limit", "2")).toMatchObject({ changes: 2 });
    expect(server.calls).toEqual([]);
  });
});
