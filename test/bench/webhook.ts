// From a signed webhook to the summary and the comments, through the built `riffle serve`, on real commits.
// The model answers at once. The times include the simulated forge, which runs git for diffs and archives.
import "./support/setup.ts";
import { summariesOf, threadsOf } from "../support/posted.ts";
import { startServed, until } from "../support/served.ts";
import { cloneOf, git } from "./support/clones.ts";
import { needs, options } from "./support/options.ts";
import { countRequests } from "./support/requests.ts";
import { subjects, withTwoFindings } from "./support/subjects.ts";
import { median, rounded, timed } from "./support/timing.ts";
import { PROBE, usageOf } from "./support/usage.ts";

needs("the time from webhook to comments", "repos");
const WARM_REVIEWS = 5;

const rows = [];
for (const [at, { name, label, commits }] of subjects(1 + WARM_REVIEWS).entries()) {
  // The simulated GitLab takes long over a repository's history, so it serves the first two subjects only.
  for (const forge of at < 2 ? ["github", "gitlab"] : ["github"]) {
    const served = await startServed(forge, ({ text }) => withTwoFindings(text), { NODE_OPTIONS: PROBE });
    const { sim, deliver, settle } = served;
    const parentOf = (commit: string) => git(cloneOf(name), "rev-parse", `${commit}^`);
    const repository = sim.createRepository({ borrow: { path: cloneOf(name), at: parentOf(commits[0]!) } });

    async function review(head: string) {
      const change = repository.open({ head });
      const before = await usageOf(served);
      sim.requests.length = 0;
      const { wall } = await timed(async () => {
        await deliver();
        await until(() => summariesOf(change).length > 0, { everyMs: 5 });
      });
      await settle();
      const cpu = rounded((await usageOf(served)).cpu - before.cpu);
      return { wall, cpu, ...countRequests(sim.requests), threads: threadsOf(change).length };
    }

    const cold = await review(commits[0]!);
    const warm = [];
    for (const head of commits.slice(1)) {
      // The default branch moves up to the change's base, and its webhook refreshes the index.
      repository.setBranch(repository.defaultBranch, parentOf(head));
      await deliver();
      await settle();
      warm.push(await review(head));
    }
    await served.close();
    if (options.details) console.table([cold, ...warm]);
    const most = (key: string) => Math.max(...warm.map((each) => each[key]));
    rows.push({
      subject: label,
      forge,
      "cold ms": cold.wall,
      "warm runs": warm.length,
      "median ms": median(warm.map(({ wall }) => wall)),
      "slowest ms": most("wall"),
      "median CPU ms": median(warm.map(({ cpu }) => cpu)),
      "most reads": most("reads"),
      "most writes": most("writes"),
    });
  }
}
console.table(rows);
