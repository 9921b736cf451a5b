// Every model-free check over real, merged changes, where any alarm is presumed false until someone reads it.
import "./support/setup.ts";
import { loadChange } from "@riffle/engine/change/load";
import { MaskedCode } from "@riffle/engine/code/masked-code";
import { openSnapshot } from "@riffle/engine/context/index/open";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { runChecks } from "@riffle/engine/reviewers/checks/run-checks";
import { diffCommits } from "@riffle/platforms/git/diff";
import { gitRepository } from "@riffle/platforms/git/repository";
import { memoryCache } from "../support/memory-cache.ts";
import { policyFrom } from "../support/policy.ts";
import { cloneNames, cloneOf, git, pullRequests, readCases } from "./support/clones.ts";
import { inFolder, needs, options } from "./support/options.ts";
import { timed } from "./support/timing.ts";

const { commits } = options;
needs("the false alarms of the model-free checks", commits ? "repos" : "data", "repos");

interface Case {
  repo: string;
  base_sha: string;
  head_sha: string;
}

function newestCommits(repo: string): Case[] {
  const lines = git(cloneOf(repo), "log", "--first-parent", `-${commits}`, "--format=%H %P").split("\n");
  return lines
    .map((line) => line.split(" "))
    .flatMap(([head_sha, base_sha]) => (base_sha ? [{ repo, head_sha: head_sha!, base_sha }] : []));
}

const sets: [string, Case[]][] = commits
  ? cloneNames().map((repo) => [repo, newestCommits(repo)])
  : [
      ["pull requests", pullRequests()],
      [
        "retrieval commits",
        ["hono", "gemini-cli", "gemini-cli-hard"].flatMap((name) =>
          readCases(inFolder("data", `retrieval/${name}.jsonl`)),
        ),
      ],
    ];

const policy = await policyFrom();
const redactor = createRedactor();
const rows = [];
for (const [set, cases] of sets) {
  const cache = memoryCache();
  const row = { set, changes: cases.length, files: 0, alarms: 0, "slowest, CPU ms": 0 };
  for (const { repo, base_sha, head_sha } of cases) {
    const repository = gitRepository(cloneOf(repo));
    const diff = await diffCommits(cloneOf(repo), base_sha, head_sha);
    const change = await loadChange(diff, repository);
    const snapshot = await openSnapshot({
      repository,
      cache,
      commit: diff.head,
      near: diff.base,
      isDenied: redactor.isDenied,
    });
    // A clone that lacks a blob would otherwise pass by skipping the cross-file checks.
    const code = new MaskedCode(change, { ...snapshot, complete: true }, repository, redactor);
    const { result, cpu } = await timed(() => runChecks(code, policy));
    const { candidates } = result;
    row["slowest, CPU ms"] = Math.max(row["slowest, CPU ms"], cpu);
    row.files += change.files.length;
    row.alarms += candidates.length;
    for (const { path, line, title, explanation } of candidates) {
      console.log(`${repo} ${head_sha.slice(0, 10)} ${path}:${line}\n  ${title}. ${explanation}`);
    }
  }
  rows.push(row);
}
console.table(rows);
