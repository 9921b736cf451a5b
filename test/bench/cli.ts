// The bundled command's start-up, and a warm dry run of a 10-file change in a 5,000-file repository.
import "../offline.ts";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { removeScratchFolders, scratchFolder } from "../support/git-folder.ts";

const PROJECT = "microsoft/semantic-kernel";
const RUNS = 11;

const { values } = parseArgs({ options: { repos: { type: "string" }, data: { type: "string" } } });
if (!values.repos) throw new Error(`Pass --repos DIR, with a clone of ${PROJECT} in it.`);

await import("../../scripts/build.ts");
const riffle = resolve(import.meta.dirname, "../../dist/riffle.js");
process.env.RIFFLE_DATA_DIR = scratchFolder();

const root = scratchFolder();
const git = (...args: string[]) =>
  execFileSync("git", ["-C", root, ...args], { encoding: "utf8", maxBuffer: 2 ** 28, stdio: "pipe" });
git("clone", "--shared", "--no-checkout", resolve(values.repos, PROJECT), ".");
// A clone may lack a large blob, which git reports after it has written all other files.
spawnSync("git", ["-C", root, "reset", "--quiet"]);
spawnSync("git", ["-C", root, "checkout-index", "--all", "--index"]);
for (const path of git("ls-files", "--deleted", "-z").split("\0").filter(Boolean))
  git("update-index", "--skip-worktree", path);

const tracked = git("ls-files", "-z").split("\0").filter(Boolean);
const sources = tracked.filter(
  (path) =>
    /^python\/semantic_kernel\/.*\/[a-z_]+\.py$/.test(path) &&
    / {8}return /.test(readFileSync(join(root, path), "utf8")),
);
const changed = Array.from({ length: 10 }, (_, at) => sources[Math.floor((at * sources.length) / 10)]!);

function edit(round: number): void {
  for (const path of changed) {
    writeFileSync(
      join(root, path),
      git("show", `HEAD:${path}`).replace(/^( {8,})return /m, `$1assert self, ${round}\n$&`),
    );
  }
}

/** Bash's `time` counts the CPU of the git processes too. */
function time(...args: string[]) {
  const script = 'TIMEFORMAT="%R %U %S"; time "$@"';
  const { status, stdout, stderr } = spawnSync("bash", ["-c", script, "-", process.execPath, ...args], {
    cwd: root,
    encoding: "utf8",
  });
  if (status !== 0) throw new Error(stderr);
  const [wall, user, system] = stderr
    .trim()
    .split(" ")
    .map((seconds) => Number(seconds) * 1000);
  return { wall: wall!, cpu: user! + system!, stdout };
}

const dryRun = () => time(riffle, "review", "--dry-run", "--base=HEAD");
edit(0);
const samples: Record<string, ReturnType<typeof time>[]> = { "dry run, cold": [dryRun()] };
const { coverage, context } = JSON.parse(
  time(riffle, "review", "--dry-run", "--base=HEAD", "--output=json").stdout,
);
const sample = (name: string, result: ReturnType<typeof time>) => {
  samples[name] = [...(samples[name] ?? []), result];
};
for (let round = 1; round <= RUNS; round++) {
  sample("node -e 0", time("-e", "0"));
  sample("riffle --help", time(riffle, "--help"));
  edit(round);
  sample("dry run, warm, after an edit", dryRun());
  sample("dry run, warm, unchanged", dryRun());
}

const median = (name: string, key: "wall" | "cpu") =>
  Math.round(samples[name]!.map((result) => result[key]).sort((a, b) => a - b)[samples[name]!.length >> 1]!);
console.log(
  `Node ${process.version}; ${tracked.length} files, ${coverage.length} changed, ${context.length} snippets; medians of ${RUNS}`,
);
console.table(
  Object.fromEntries(
    Object.keys(samples).map((name) => [
      name,
      {
        "wall ms": median(name, "wall"),
        "CPU ms": median(name, "cpu"),
        "CPU / bare node": Number((median(name, "cpu") / median("node -e 0", "cpu")).toFixed(1)),
      },
    ]),
  ),
);
removeScratchFolders();
