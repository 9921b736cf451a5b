// The share of a commit's needed definitions and call sites that a dry run lists in `context[]`, and what each
// kind of snippet spends and finds.
import "./support/setup.ts";
import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { ContextEntry } from "@riffle/engine/artifact/artifact";
import { fileType } from "@riffle/engine/change/file-type";
import { review } from "@riffle/engine/review";
import { groupBy } from "@riffle/engine/text/group-by";
import { decodeText, splitLines } from "@riffle/engine/text/lines";
import { memoized } from "@riffle/engine/text/memoized";
import { diffCommits } from "@riffle/platforms/git/diff";
import { gitRepository } from "@riffle/platforms/git/repository";
import { memoryCache } from "../support/memory-cache.ts";
import { policyFrom } from "../support/policy.ts";
import { cloneOf, git, readCases } from "./support/clones.ts";
import { canRun, inFolder, isChosen, needs, options } from "./support/options.ts";
import { rounded, sum } from "./support/timing.ts";

needs("the scores of retrieval", "repos");

interface Needed {
  kind: "definition" | "call" | "site";
  name: string;
  path: string;
  start_line: number;
  end_line: number;
}

const touches = (entry: ContextEntry, { path, start_line, end_line }: Needed) =>
  entry.path === path && entry.startLine <= end_line && start_line <= entry.endLine;

/** A definition's first 20 lines, a call site with two lines on each side, or any line of a defect's site. */
function isFound(item: Needed, fileLines: number, context: ContextEntry[]) {
  const { kind, path, start_line, end_line } = item;
  if (kind === "site") return context.some((entry) => touches(entry, item));
  const first = kind === "call" ? Math.max(1, start_line - 2) : start_line;
  const last = Math.min(fileLines, kind === "call" ? end_line + 2 : Math.min(end_line, start_line + 19));
  return Array.from({ length: last - first + 1 }, (_, at) => first + at).every((line) =>
    context.some((entry) => entry.path === path && entry.startLine <= line && line <= entry.endLine),
  );
}

const ENOUGH_CALLERS = 5;

/** The share found when five callers of each function count as all of them. */
function shareWithFiveCallers(needed: Needed[], missed: Needed[]) {
  const groups = [...groupBy(needed, (item) => (item.kind === "call" ? item.name : item)).values()];
  const count = (counts: (item: Needed) => boolean) =>
    sum(groups.map((group) => Math.min(ENOUGH_CALLERS, group.filter(counts).length)));
  return count((item) => !missed.includes(item)) / count(() => true);
}

/**
 * A labelled change needs the sites of its defects that lie outside the diff; an escaped bug, any line of the
 * other source files that its fix touched.
 */
function neededBy({ repo, base_sha, head_sha, fix_sha, needed, findings }): Needed[] {
  if (needed) return needed;
  if (!fix_sha) {
    return findings.flatMap(({ defect_id, sites }) =>
      sites.filter((site) => !site.file_in_diff).map((site) => ({ ...site, kind: "site", name: defect_id })),
    );
  }
  const paths = (...args: string[]) => git(cloneOf(repo), ...args).split("\n");
  const changed = paths("diff", "--name-only", base_sha, head_sha);
  const existing = paths("ls-tree", "-r", "--name-only", head_sha);
  return paths("diff", "--name-only", `${fix_sha}^`, fix_sha)
    .filter((path) => fileType(path) === "source" && existing.includes(path) && !changed.includes(path))
    .map((path) => ({ kind: "site", name: fix_sha, path, start_line: 1, end_line: Infinity }));
}

const kindOf = ({ reason }: ContextEntry) =>
  /^(?:may )?(?:still )?(?:has the key|tested by|usually changes|\w+)/.exec(reason)![0];

const caseFiles = (folder: string) =>
  readdirSync(folder).flatMap((name) => (name.endsWith(".jsonl") ? [join(folder, name)] : []));
const files = options.cases ?? [
  ...(canRun("the cases of the data folder", "data")
    ? [
        ...caseFiles(inFolder("data", "retrieval")),
        ...["defects", "escaped"].map((name) => inFolder("data", `review/${name}.jsonl`)),
      ]
    : []),
  ...caseFiles(join(import.meta.dirname, "cases")),
];

const rows = [];
for (const file of files.filter((path) => isChosen(basename(path)))) {
  const listed = readCases(file).slice(0, Number(options.commits ?? Infinity));
  const absent = listed.map(({ repo }) => cloneOf(repo)).find((clone) => !existsSync(clone));
  if (absent) {
    console.log(`Skipped ${basename(file)}: no clone at ${absent}`);
    continue;
  }
  const cases = listed.map((item) => ({ ...item, needed: neededBy(item) }));
  const portsOf = memoized((clone: string) => ({ repository: gitRepository(clone), cache: memoryCache() }));
  for (const budget of options.budgets.split(",").map(Number)) {
    const policy = await policyFrom({ ".riffle.yaml": `context: { budget: { maxTokens: ${budget} } }` });
    const [shares, sharesWithFive, sent]: [
      number[],
      number[],
      { kind: string; tokens: number; items: number }[],
    ] = [[], [], []];
    for (const { repo, base_sha, head_sha, needed } of cases) {
      const ports = portsOf(cloneOf(repo));
      const diff = await diffCommits(cloneOf(repo), base_sha, head_sha);
      const dryRun = { checksOnly: "dry run", rehearse: true, tokenBudget: 500_000, earlier: [] };
      const { context } = await review(
        { changeId: head_sha, runId: head_sha, diff, policy, ...dryRun },
        ports,
      );
      const texts = await ports.repository.read(head_sha, [
        ...new Set<string>(needed.map(({ path }) => path)),
      ]);
      const missed: Needed[] = needed.filter(
        (item: Needed) => !isFound(item, splitLines(decodeText(texts.get(item.path)!)).length, context),
      );
      for (const entry of context)
        sent.push({
          kind: kindOf(entry),
          tokens: entry.tokens,
          items: needed.filter((item) => touches(entry, item)).length,
        });
      if (needed.length === 0) continue;
      shares.push(1 - missed.length / needed.length);
      sharesWithFive.push(shareWithFiveCallers(needed, missed));
      if (!options.details || missed.length === 0) continue;
      console.log(`${head_sha.slice(0, 10)} at ${budget}: ${missed.length} of ${needed.length} missed`);
      for (const { kind, name, path, start_line } of missed.slice(0, 8))
        console.log(`  ${kind} ${name} ${path}:${start_line}`);
    }
    const meanTokens = (entries: typeof sent) =>
      Math.round(sum(entries.map(({ tokens }) => tokens)) / cases.length);
    if (options.details) {
      console.table(
        [...groupBy(sent, ({ kind }) => kind)].map(([kind, entries]) => ({
          kind,
          snippets: entries.length,
          "mean tokens": meanTokens(entries),
          "items touched": sum(entries.map(({ items }) => items)),
        })),
      );
    }
    rows.push({
      set: basename(file, ".jsonl"),
      commits: cases.length,
      items: cases.flatMap(({ needed }) => needed).length,
      budget,
      "found, %": rounded((100 * sum(shares)) / shares.length, 1),
      "with five callers, %": rounded((100 * sum(sharesWithFive)) / shares.length, 1),
      "mean tokens sent": meanTokens(sent),
    });
  }
}
console.table(rows);
