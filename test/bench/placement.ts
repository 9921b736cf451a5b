// Puts real pull requests through the pipeline on both simulators, with a scripted finding on an added, a removed
// and an unchanged line of every file, and checks the place of each comment against git's own diff.
import "./support/setup.ts";
import type { FileDiff } from "@riffle/engine/change/change";
import { squeeze } from "@riffle/engine/code/quote";
import { digest } from "@riffle/engine/text/digest";
import { diffCommits } from "@riffle/platforms/git/diff";
import { summaryOf, threadsOf } from "../support/posted.ts";
import { claim, purposeOf } from "../support/scripted-answers.ts";
import { startWorld, type World } from "../support/world.ts";
import { cloneOf, pullRequests } from "./support/clones.ts";
import { isChosen, needs } from "./support/options.ts";

needs("the placement of comments", "data", "repos");

const KINDS = { "+": "added", "-": "removed", " ": "unchanged" };

/** The longest line of each kind. The patch is read here and not by the engine, whose reading is on trial. */
function targetsIn({ path, patch = "" }: FileDiff) {
  const longest = new Map<string, { quote: string; line: number; hint: number }>();
  const kept = squeeze(patch.replace(/^[-@].*|^./gm, ""));
  let [oldLine, newLine] = [0, 0];
  for (const row of patch.split("\n")) {
    const header = /^@@ -(\d+)\S* \+(\d+)/.exec(row);
    if (header) [oldLine, newLine] = [Number(header[1]), Number(header[2])];
    const [kind, quote] = [KINDS[row[0]], row.slice(1).trim()];
    if (!kind) continue;
    // A quote of a line that was only realigned or moved names the code that still stands, not a removed line.
    const survives = kind === "removed" && kept.includes(squeeze(quote));
    if (!survives && quote.length > (longest.get(kind)?.quote.length ?? 0)) {
      longest.set(kind, { quote, line: kind === "removed" ? oldLine : newLine, hint: newLine });
    }
    if (kind !== "added") oldLine++;
    if (kind !== "removed") newLine++;
  }
  return [...longest].map(([kind, row]) => ({ ...row, path, kind, title: digest(path, kind).slice(0, 12) }));
}

async function place(world: World, clone: string, pull, targets: ReturnType<typeof targetsIn>) {
  world.reset();
  const findings = targets.map(({ path, quote, hint, title }) => claim({ path, quote, title, line: hint }));
  // The first prompt gets them all, so that files which no model is shown, such as lock files, have theirs too.
  world.script = (prompt) =>
    purposeOf(prompt) === "find" ? { summary: "", findings: findings.splice(0), lookUps: [] } : undefined;
  const repository = world.sim.createRepository({ borrow: { path: clone, at: pull.base_sha } });
  const change = repository.open({ head: pull.head_sha, title: pull.title });
  await world.settle();

  const [threads, summary] = [threadsOf(change), summaryOf(change)];
  return targets.map((target) => {
    const { path, line, kind, title, quote } = target;
    const found = threads.filter(({ body }) => body.includes(title));
    const side = kind === "removed" ? "old" : "new";
    const right =
      found.length === 1 &&
      found.every(
        (at) => at.path === path && at.side === side && at.line === line && at.text?.trim() === quote,
      );
    const missing = summary.includes(title) ? "in summary" : "lost";
    const result = right ? kind : found.length > 0 ? "wrong line" : missing;
    if (!right) console.error(`${world.forge} ${pull.id} ${path}:${line} (${kind}): ${result}`);
    return result;
  });
}

const env = { RIFFLE_DEFAULT_CONFIG: "review:\n  maxInlineComments: 100\n", RIFFLE_REVIEW_TOKENS: "5000000" };
const table = {};
for (const forge of ["github", "gitlab"] as const) {
  const pulls = pullRequests().filter(({ id }) => isChosen(`${forge} ${id}`));
  if (pulls.length === 0) continue;
  const world = await startWorld(forge, { env, simulator: { quickDiffs: false } });
  const columns = [
    "pull requests",
    "files",
    ...Object.values(KINDS),
    "in summary",
    "rejected",
    "lost",
    "wrong line",
  ];
  const row = Object.fromEntries(columns.map((column) => [column, 0]));
  for (const pull of pulls) {
    const clone = cloneOf(pull.repo);
    const { files } = await diffCommits(clone, pull.base_sha, pull.head_sha);
    for (const result of await place(world, clone, pull, files.flatMap(targetsIn))) row[result]++;
    row["pull requests"]++;
    row.files += files.length;
    row.rejected += world.writes().filter(({ status }) => status >= 400).length;
  }
  await world.close();
  table[forge] = row;
  if (row.rejected + row.lost + row["wrong line"] > 0) process.exitCode = 1;
}
console.table(table);
