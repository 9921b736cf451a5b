// The index, cold and warm. Every step runs in a process of its own, so that none inherits warm code or memory.
import "./support/setup.ts";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { scratchFolder } from "../support/git-folder.ts";
import { lockFileTokens } from "./index/lock-file.ts";
import { canRun, isChosen, options } from "./support/options.ts";
import { rounded } from "./support/timing.ts";

const work = scratchFolder();

function step(name: string, files: number, ...rest: string[]) {
  const script = join(import.meta.dirname, `index/${name}.ts`);
  const args = [script, join(work, String(files)), String(files), ...rest, `--repos=${options.repos}`];
  return JSON.parse(
    execFileSync(process.execPath, [...process.execArgv, ...args], {
      encoding: "utf8",
      stdio: ["ignore", "pipe", "inherit"],
    }),
  );
}

const bestOfThree = (run: () => { ms: number }) => [run(), run(), run()].sort((a, b) => a.ms - b.ms)[0]!;

function cold(files: number) {
  const { megabytes } = step("archive", files);
  const floor = bestOfThree(() => step("cold", files, "floor"));
  const { ms, ...rest } = bestOfThree(() => step("cold", files, "index"));
  return {
    files,
    MB: megabytes,
    "floor, CPU ms": floor.ms,
    "index, CPU ms": ms,
    ratio: rounded(ms / floor.ms, 2),
    ...rest,
  };
}

function warm(files: number) {
  return step("push", files).map((commit: string) => ({
    files,
    change: commit.slice(0, 8),
    ...step("warm", files, commit),
  }));
}

if (canRun("the cold and the warm index", "repos")) {
  if (isChosen("cold")) console.table([5000, 30_000].map(cold));
  if (isChosen("warm")) console.table([5000, 50_000].flatMap(warm));
}
if (isChosen("lock")) console.table([await lockFileTokens()]);
