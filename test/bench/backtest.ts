// How many of the known culprits `riffle backtest --regressions --list` finds, how much it lists, and how fast.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { groupBy } from "@riffle/engine/text/group-by";
import { RIFFLE } from "../support/built-command.ts";
import { inFolder, isChosen, needs } from "./support/options.ts";

needs("the search for regressions", "data", "repos");

const known: { repo: string; head_sha: string; fix_sha: string }[] = readFileSync(
  inFolder("data", "review/escaped.jsonl"),
  "utf8",
)
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

// Any other clone in the folder is listed too, with no known culprits.
const byRepo = groupBy(known, ({ repo }) => repo);
const clones = readdirSync(inFolder("repos")).flatMap((owner) =>
  readdirSync(inFolder("repos", owner)).map((name) => `${owner}/${name}`),
);

const rows = [...new Set([...byRepo.keys(), ...clones])].filter(isChosen).map((repo) => {
  const culprits = byRepo.get(repo) ?? [];
  const clone = inFolder("repos", repo);
  const commits = Number(execFileSync("git", ["-C", clone, "rev-list", "--count", "HEAD"]));
  const started = performance.now();
  const args = [RIFFLE, "backtest", clone, "--regressions", "--list", "--output", "json"];
  const printed = execFileSync(process.execPath, args, { encoding: "utf8", maxBuffer: 2 ** 28 });
  const seconds = Number(((performance.now() - started) / 1000).toFixed(1));
  const changes: { head: string; fixedBy: string[] }[] = JSON.parse(printed).changes;
  const found = culprits.filter(({ head_sha, fix_sha }) =>
    changes.some(({ head, fixedBy }) => head === head_sha && fixedBy.includes(fix_sha)),
  );
  return {
    repo,
    commits,
    listed: `${((100 * changes.length) / commits).toFixed(1)}%`,
    found: `${found.length} of ${culprits.length}`,
    seconds,
  };
});
console.table(rows);
