// What 1,000 reviews and an idle month cost in AWS. It replays real commits through the four functions and
// counts their requests. CPU time includes the simulated forge's. aws-cost/prices.ts has prices and assumptions.
import "../offline.ts";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { listedLines, scriptedAnswer } from "../support/scripted-answers.ts";
import { startWorld } from "../support/world.ts";
import { meter } from "./aws-cost/meter.ts";
import { dollars, pollingDollars } from "./aws-cost/prices.ts";

const MODEL_SECONDS = 60;
const WARM_REVIEWS = 8;
const IDLE_REPOSITORIES = 20;
const MONTH_SECONDS = 730 * 3600;

const { values } = parseArgs({
  strict: false,
  options: { repos: { type: "string" }, repo: { type: "string", default: "google-gemini/gemini-cli" } },
});
const clone = values.repos ? join(values.repos, values.repo) : join(import.meta.dirname, "../..");
const git = (...args: string[]) => execFileSync("git", ["-C", clone, ...args], { encoding: "utf8" }).trim();

/** The latest commits that change 5 to 15 files, oldest first. */
const commits = [
  ...git("log", "-100", "--first-parent", "--min-parents=1", "--format=%H", "--shortstat").matchAll(
    /^(\w{40})\n\n (\d+) file/gm,
  ),
]
  .filter(([, , files]) => files >= 5 && files <= 15)
  .map(([, commit]) => commit!)
  .slice(0, WARM_REVIEWS + 1)
  .reverse();

const counts = {};
const costs = {};
const round = (value: number, digits: number) => Number(value.toFixed(digits));
function report(row: string, usage, parts: Record<string, number>) {
  const sum = (key: string) =>
    round(
      Object.values(usage).reduce((total, used) => total + used[key], 0),
      1,
    );
  const keys = ["invocations", "messages", "reads", "writes", "forgeRequests", "modelCalls", "cpuSeconds"];
  counts[row] = Object.fromEntries(keys.map((key) => [key, sum(key)]));
  const total = Object.values(parts).reduce((a, b) => a + b);
  costs[row] = Object.fromEntries(
    Object.entries({ ...parts, total }).map(([key, value]) => [key, round(value, 2)]),
  );
}
const times = (factor: number, parts: object) =>
  Object.fromEntries(Object.entries(parts).map(([key, value]) => [key, value * factor]));

for (const forge of ["github", "gitlab"] as const) {
  const world = await startWorld(forge);
  const { settle, sweep, take } = meter(world);
  // Each reviewer reports two of the added lines, so that there is something to verify and post.
  world.script = (prompt) => {
    const added = listedLines(prompt).filter(({ kind, text }) => kind === "added" && text.trim().length > 30);
    return scriptedAnswer(
      prompt,
      added.slice(0, 2).map(({ path, line, text }) => ({ path, line, quote: text.trim() })),
    );
  };
  const repository = world.sim.createRepository({
    borrow: { path: clone, at: git("rev-parse", `${commits[0]}^`) },
  });
  async function review(head: string) {
    const change = repository.open({ head });
    await settle();
    const { status } = await world.artifact(change);
    if (status !== "complete" || change.comments().length === 0)
      throw new Error(`The review of ${head} is ${status}.`);
  }

  await review(commits[0]!);
  const cold = take();
  report(`${forge}: 1,000 cold`, cold, times(1000, dollars(cold, MODEL_SECONDS)));

  for (const head of commits.slice(1)) {
    // Each review also pays for one push to the default branch, which refreshes the index.
    repository.setBranch(repository.defaultBranch, git("rev-parse", `${head}^`));
    await settle();
    await review(head);
  }
  const warm = take(commits.length - 1);
  report(`${forge}: 1,000 warm`, warm, times(1000, dollars(warm, MODEL_SECONDS)));

  // A repository that has had a change is one that the sweep knows on either forge.
  for (let made = 1; made < IDLE_REPOSITORIES; made++)
    world.open({ "a.txt": "a\n" }, { base: { "b.txt": "b\n" } });
  await settle();
  await sweep(30);
  take();
  await sweep(12);
  const idle = take(12);
  const month = times(MONTH_SECONDS / 300, dollars(idle, 0));
  report(`${forge}: an idle month`, idle, { ...month, SQS: pollingDollars(MONTH_SECONDS) });
  await world.close();
}

console.log(
  `${git("ls-tree", "-r", "HEAD").split("\n").length} files, ${commits.length} commits. Counts for one review or one sweep:`,
);
console.table(counts);
console.log(
  `Dollars, with the model taking ${MODEL_SECONDS} s and ${IDLE_REPOSITORIES} repositories to sweep:`,
);
console.table(costs);
console.log(`Peak memory, simulators included: ${Math.round(process.resourceUsage().maxRSS / 1024)} MB`);
