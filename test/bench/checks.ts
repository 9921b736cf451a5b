// Every model-free check over real, merged changes, where any alarm is presumed false until someone reads it.
import "../offline.ts";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { loadChange } from "@riffle/engine/change/load";
import { openSnapshot } from "@riffle/engine/context/index/open";
import { MaskedCode } from "@riffle/engine/findings/code";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { runChecks } from "@riffle/engine/reviewers/checks/run-checks";
import { diffCommits } from "@riffle/platforms/git/diff";
import { gitRepository } from "@riffle/platforms/git/repository";
import { memoryCache } from "../support/memory-cache.ts";
import { policyFrom } from "../support/policy.ts";

const { values } = parseArgs({
  options: { data: { type: "string" }, repos: { type: "string" }, commits: { type: "string" } },
});
const { data, repos, commits } = values;
if (!repos || !(data || commits)) {
  throw new Error("give --repos DIR, and --data DIR or --commits N for each clone's newest commits");
}

interface Case {
  repo: string;
  base_sha: string;
  head_sha: string;
}

const casesIn = (...files: string[]): Case[] =>
  files.flatMap((file) =>
    readFileSync(join(data!, file), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  );

function newestCommits(repo: string): Case[] {
  const log = ["-C", join(repos!, repo), "log", "--first-parent", `-${commits}`, "--format=%H %P"];
  const lines = execFileSync("git", log, { encoding: "utf8" }).trim().split("\n");
  return lines
    .map((line) => line.split(" "))
    .flatMap(([head_sha, base_sha]) => (base_sha ? [{ repo, head_sha: head_sha!, base_sha }] : []));
}

const clones = () =>
  readdirSync(repos).flatMap((owner) => readdirSync(join(repos, owner)).map((name) => `${owner}/${name}`));
const sets: [string, Case[]][] = commits
  ? clones().map((repo) => [repo, newestCommits(repo)])
  : [
      ["pull requests", casesIn("review/comments.jsonl")],
      [
        "retrieval commits",
        casesIn(...["hono", "gemini-cli", "gemini-cli-hard"].map((name) => `retrieval/${name}.jsonl`)),
      ],
    ];

const policy = await policyFrom();
const redactor = createRedactor();
const rows = [];
for (const [set, cases] of sets) {
  const cache = memoryCache();
  const row = { set, changes: cases.length, files: 0, alarms: 0, "slowest, CPU ms": 0 };
  for (const { repo, base_sha, head_sha } of cases) {
    const repository = gitRepository(join(repos, repo));
    const diff = await diffCommits(join(repos, repo), base_sha, head_sha);
    const change = await loadChange(diff, repository);
    const snapshot = await openSnapshot({
      repository,
      cache,
      commit: diff.head,
      near: diff.base,
      isDenied: redactor.isDenied,
    });
    // A clone that lacks a blob would otherwise pass by skipping the cross-file checks.
    const code = new MaskedCode(change, { ...snapshot, complete: true }, redactor);
    const start = process.cpuUsage();
    const { candidates } = await runChecks(code, policy);
    const { user, system } = process.cpuUsage(start);
    row["slowest, CPU ms"] = Math.max(row["slowest, CPU ms"], Math.round((user + system) / 1000));
    row.files += change.files.length;
    row.alarms += candidates.length;
    for (const { path, line, title, explanation } of candidates) {
      console.log(`${repo} ${head_sha.slice(0, 10)} ${path}:${line}\n  ${title}. ${explanation}`);
    }
  }
  rows.push(row);
}
console.table(rows);
