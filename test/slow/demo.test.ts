import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { startModelServer } from "../simulators/model.ts";
import { gitFolder, removeScratchFolders } from "../support/git-folder.ts";
import { scriptedAnswer } from "../support/scripted-answers.ts";

afterAll(removeScratchFolders);

async function demo(args: string[], env = {}): Promise<string> {
  const command = ["--import", "tsx", "test/demo/main.ts", ...args];
  return (await promisify(execFile)(process.execPath, command, { env: { ...process.env, ...env } })).stdout;
}

it("reviews the sample with no model, and resolves the thread that the fix is for", async () => {
  const output = await demo([]);
  expect(output.match(/│ `formatPrice` is still imported at `src\/invoice.js:2`/g)).toHaveLength(2);
  expect(output).toContain("Threads resolved: 1 on GitHub, 1 on GitLab. Comments repeated: 0.");
});

it("uses the configured model", async () => {
  const defects = [{ quote: "1 - percent", title: "The percentage is used as a fraction" }];
  const model = await startModelServer(({ text }) => scriptedAnswer(text, defects));
  onTestFinished(() => model.close());
  const output = await demo([], model.env);
  expect(output.match(/P2 · The percentage is used as a fraction/g)).toHaveLength(2);
  expect(output).toContain("Comments repeated: 0.");
});

it("reviews commits of the user's repository and leaves it as it was", async () => {
  const { root, git, commit } = gitFolder({ "src/a.test.js": "it('a', () => {});\n" });
  commit({ "src/a.test.js": "it.only('a', () => {});\n" });
  const state = () => git("for-each-ref") + git("status", "--short") + git("count-objects");
  const before = state();
  const output = await demo(["--repo", "src", "--base", "HEAD~1", "--head", "main"], { INIT_CWD: root });
  expect(output.match(/P2 · A focused test is left in/g)).toHaveLength(2);
  expect(state()).toBe(before);
  await expect(demo(["--repo", root, "--base", "nope"])).rejects.toMatchObject({
    code: 1,
    stderr: 'no branch, tag or commit is named "nope"\n',
  });
});
