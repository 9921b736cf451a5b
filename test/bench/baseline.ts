// The CPU of a local review, git's included, beside an earlier release's. The two take turns on real pull requests.
import "./support/setup.ts";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { startModelServer } from "../simulators/model.ts";
import { RIFFLE } from "../support/built-command.ts";
import { removeScratchFolders, scratchFolder } from "../support/git-folder.ts";
import { git, pullRequests } from "./support/clones.ts";
import { inFolder, isChosen, needs, options } from "./support/options.ts";
import { checkOutPullRequest, rebase } from "./support/pull-request.ts";
import { withTwoFindings } from "./support/subjects.ts";
import { rounded, sum, timedCommand } from "./support/timing.ts";

needs("the comparison with an earlier release", "data", "repos", "baseline");

const COMMANDS = { baseline: inFolder("baseline", "dist/riffle.js"), now: RIFFLE };
/** Each release's prompts are answered by its own script. */
const baselineScript = await import(inFolder("baseline", "test/support/scripted-answers.ts"));
const endpoint = await startModelServer(({ model, text }) =>
  withTwoFindings(text, model === "baseline" ? baselineScript : undefined),
);

function editEveryFile(root: string): void {
  const changed = git(root, "diff", "--name-only", "--diff-filter=AM", "-z", "target", "change");
  const paths = changed.split("\0").slice(0, -1);
  for (const path of paths) appendFileSync(join(root, path), "\n");
  git(root, "update-index", "--", ...paths);
  const tree = git(root, "write-tree", "--missing-ok");
  git(root, "update-ref", "HEAD", git(root, "commit-tree", "-p", "HEAD", "-m", "Edit every file", tree));
}

const RUNS = { cold() {}, "warm, every file edited": editEveryFile, "after a rebase": rebase };

const rows: { id: string; run: string; baseline: number; now: number }[] = [];
for (const pullRequest of pullRequests().filter(({ id }) => isChosen(id))) {
  const [cwd, data] = [await checkOutPullRequest(pullRequest), scratchFolder()];
  for (const [run, prepare] of Object.entries(RUNS)) {
    prepare(cwd);
    const row = { id: pullRequest.id, run, baseline: 0, now: 0 };
    for (const [name, command] of Object.entries(COMMANDS)) {
      const env = { ...process.env, ...endpoint.env, RIFFLE_MODEL: name, RIFFLE_DATA_DIR: join(data, name) };
      const review = [process.execPath, command, "review", "--base=target", "--head=change"];
      row[name] = (await timedCommand(review, { cwd, env })).cpu;
    }
    rows.push(row);
  }
  endpoint.calls.length = 0;
  removeScratchFolders();
}
await endpoint.close();

if (options.details) console.table(rows);
console.log(`Mean CPU in milliseconds, over ${rows.length / Object.keys(RUNS).length} pull requests:`);
console.table(
  Object.keys(RUNS).map((run) => {
    const own = rows.filter((row) => row.run === run);
    const [baseline, now] = Object.keys(COMMANDS).map(
      (name) => sum(own.map((row) => row[name])) / own.length,
    );
    return {
      run,
      baseline: rounded(baseline!),
      now: rounded(now!),
      share: `${rounded((100 * now!) / baseline!)}%`,
    };
  }),
);
