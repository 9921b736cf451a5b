// The index, cold and warm. Every step runs in a process of its own, so that none inherits warm code or memory.
import "../offline.ts";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const { values } = parseArgs({
  options: {
    repos: { type: "string" },
    data: { type: "string" },
    only: { type: "string" },
    keep: { type: "string" },
  },
});
const { repos, only, keep } = values;
if (!repos) throw new Error("give --repos DIR, holding <owner>/<name> clones");
const work = keep ?? mkdtempSync(join(tmpdir(), "riffle-bench-"));

function step(name: string, files = 0, ...rest: string[]) {
  const script = fileURLToPath(new URL(`index/${name}.ts`, import.meta.url));
  const args = [...process.execArgv, script, repos!, join(work, String(files)), String(files), ...rest];
  return JSON.parse(
    execFileSync(process.execPath, args, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }),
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
    ratio: Number((ms / floor.ms).toFixed(2)),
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

try {
  if (!only || only === "cold") console.table([5000, 30_000].map(cold));
  if (!only || only === "warm") console.table([5000, 50_000].flatMap(warm));
  if (!only || only === "lock") console.table([step("lock-file")]);
} finally {
  if (!keep) rmSync(work, { recursive: true, force: true });
}
