// What 1,000 reviews and an idle month cost in AWS. It replays real commits through the four functions and
// counts their requests. CPU time includes the simulated forge's. aws-cost/prices.ts has prices and assumptions.
import "./support/setup.ts";
import { startWorld } from "../support/world.ts";
import { meter } from "./aws-cost/meter.ts";
import { dollars, pollingDollars } from "./aws-cost/prices.ts";
import { cloneOf, git as gitIn } from "./support/clones.ts";
import { needs } from "./support/options.ts";
import { commitsOfSize, withTwoFindings } from "./support/subjects.ts";
import { peakMegabytes, rounded, sum } from "./support/timing.ts";

needs("the cost in AWS", "repos");

const MODEL_SECONDS = 60;
const WARM_REVIEWS = 8;
const IDLE_REPOSITORIES = 20;
const MONTH_SECONDS = 730 * 3600;

const clone = cloneOf("google-gemini/gemini-cli");
const git = (...args: string[]) => gitIn(clone, ...args);
const commits = commitsOfSize(clone, 5, 15, WARM_REVIEWS + 1);

const counts = {};
const costs = {};
function report(row: string, usage, parts: Record<string, number>) {
  const used = (key: string) => rounded(sum(Object.values(usage).map((each) => each[key])), 1);
  const keys = ["invocations", "messages", "reads", "writes", "forgeRequests", "modelCalls", "cpuSeconds"];
  counts[row] = Object.fromEntries(keys.map((key) => [key, used(key)]));
  const total = sum(Object.values(parts));
  costs[row] = Object.fromEntries(
    Object.entries({ ...parts, total }).map(([key, value]) => [key, rounded(value, 2)]),
  );
}
const times = (factor: number, parts: object) =>
  Object.fromEntries(Object.entries(parts).map(([key, value]) => [key, value * factor]));

for (const forge of ["github", "gitlab"] as const) {
  const world = await startWorld(forge);
  const { settle, sweep, take } = meter(world);
  world.script = withTwoFindings;
  const repository = world.sim.createRepository({
    borrow: { path: clone, at: git("rev-parse", `${commits[0]}^`) },
  });
  async function review(head: string) {
    const change = repository.open({ head });
    await settle();
    const { status, statusReason = "it has no comment" } = await world.artifact(change);
    if (status !== "complete" || change.comments().length === 0)
      throw new Error(`The review of ${head} is ${status}: ${statusReason}`);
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
console.log(`Peak memory, simulators included: ${peakMegabytes()} MB`);
