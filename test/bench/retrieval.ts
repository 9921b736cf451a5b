// The share of a commit's needed definitions and call sites that a dry run lists in `context[]`.
import "./support/setup.ts";
import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { ContextEntry } from "@riffle/engine/artifact/artifact";
import { review } from "@riffle/engine/review";
import { decodeText, splitLines } from "@riffle/engine/text/lines";
import { diffCommits } from "@riffle/platforms/git/diff";
import { gitRepository } from "@riffle/platforms/git/repository";
import { memoryCache } from "../support/memory-cache.ts";
import { policyFrom } from "../support/policy.ts";
import { cloneOf, readCases } from "./support/clones.ts";
import { canRun, inFolder, isChosen, needs, options } from "./support/options.ts";
import { rounded } from "./support/timing.ts";

needs("the scores of retrieval", "repos");

interface Needed {
  kind: "definition" | "call";
  name: string;
  path: string;
  start_line: number;
  end_line: number;
}

/** A definition's first 20 lines, or a call site with two lines on each side. */
function isFound({ kind, path, start_line, end_line }: Needed, fileLines: number, context: ContextEntry[]) {
  const first = kind === "call" ? Math.max(1, start_line - 2) : start_line;
  const last = Math.min(fileLines, kind === "call" ? end_line + 2 : Math.min(end_line, start_line + 19));
  return Array.from({ length: last - first + 1 }, (_, at) => first + at).every((line) =>
    context.some((entry) => entry.path === path && entry.startLine <= line && line <= entry.endLine),
  );
}

const caseFiles = (folder: string) =>
  readdirSync(folder).flatMap((name) => (name.endsWith(".jsonl") ? [join(folder, name)] : []));
const files = options.cases ?? [
  ...(canRun("the TypeScript cases", "data") ? caseFiles(inFolder("data", "retrieval")) : []),
  ...caseFiles(join(import.meta.dirname, "cases")),
];

const rows = [];
for (const file of files.filter((path) => isChosen(basename(path)))) {
  const cases = readCases(file);
  const clone = cloneOf(cases[0].repo);
  if (!existsSync(clone)) {
    console.log(`Skipped ${basename(file)}: no clone at ${clone}`);
    continue;
  }
  const ports = { repository: gitRepository(clone), cache: memoryCache() };
  for (const budget of options.budgets.split(",").map(Number)) {
    const policy = await policyFrom({ ".riffle.yaml": `context: { budget: { maxTokens: ${budget} } }` });
    let [shares, tokens] = [0, 0];
    for (const { base_sha, head_sha, needed } of cases) {
      const diff = await diffCommits(clone, base_sha, head_sha);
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
      const sent = context.reduce((sum, entry) => sum + entry.tokens, 0);
      shares += 1 - missed.length / needed.length;
      tokens += sent;
      if (!options.details || missed.length === 0) continue;
      console.log(
        `${head_sha.slice(0, 10)} at ${budget}: ${missed.length} of ${needed.length} missed, ${sent} tokens`,
      );
      for (const { kind, name, path, start_line } of missed.slice(0, 8))
        console.log(`  ${kind} ${name} ${path}:${start_line}`);
    }
    rows.push({
      set: basename(file, ".jsonl"),
      commits: cases.length,
      items: cases.flatMap(({ needed }) => needed).length,
      budget,
      "found, %": rounded((100 * shares) / cases.length, 1),
      "mean tokens sent": Math.round(tokens / cases.length),
    });
  }
}
console.table(rows);
