import { deepStrictEqual } from "node:assert";
import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers/promises";
import { DAY, HOUR, MINUTE } from "@riffle/runtime/clock";
import { changeSlot } from "@riffle/runtime/records/change";
import { readRecord } from "@riffle/runtime/records/record";
import { isOpen } from "@riffle/runtime/records/run";
import fc from "fast-check";
import type { Delivery } from "../simulators/simulator.ts";
import { checkOf } from "../support/posted.ts";
import { startWorld, type World } from "../support/world.ts";
import { checkConduct, checkNothingLost, checkThreads, isReviewed } from "./at-rest.ts";
import { type History, history, type Round } from "./history.ts";
import { startJobs } from "./jobs.ts";
import { openChange, type People } from "./people.ts";
import { startWorker } from "./worker.ts";

type Jobs = ReturnType<typeof startJobs>;

/** After these, a review may end unfinished until someone asks again. */
const LASTING = ["model refuse", "model rubbish", "model cut-off"];

async function deliver({ sim, deliver }: World, how: Round["webhooks"], earlier: Delivery[]): Promise<void> {
  if (how === "held back") return;
  const fresh = sim.webhooks.take().filter(({ own }) => !own || how === "in order");
  const sent = {
    "in order": fresh,
    twice: [...fresh, ...fresh],
    reversed: fresh.toReversed(),
    lost: [],
    "all again": [...fresh, ...earlier],
  }[how];
  earlier.push(...fresh);
  sim.webhooks.pending.push(...sent);
  await deliver();
}

/** Lets time pass, with sweeps, until a sweep finds nothing to do. */
async function comeToRest(world: World, jobs: Jobs, { change }: People): Promise<void> {
  const slot = changeSlot({ repository: change.repository.ref, number: change.number });
  for (let round = 0; round < 100; round++) {
    await world.deliver();
    await jobs.work("review", 50);
    await jobs.wait(17);
    const depths = await Promise.all(Object.values(world.queues).map((queue) => queue.depth()));
    const { run } = await readRecord(world.store, slot);
    if (run?.status === "published" && run.renewsAt)
      world.clock.advance(Math.max(run.renewsAt - world.clock.now(), 0));
    else if (depths.every(({ pending }) => pending === 0) && !isOpen(run)) {
      if (world.sim.webhooks.pending.every(({ own }) => own)) return;
    }
  }
  throw new Error("9: the work never ends");
}

async function play(world: World, workers: ReturnType<typeof startWorker>[], played: History) {
  const { lag, resolveOnPush, hideAppResolver, rounds } = played;
  world.reset();
  Object.assign(world.sim.switches, { lag, resolveOnPush, hideAppResolver });
  world.clock.advance(DAY - (world.clock.now() % DAY) + HOUR);
  await world.sweep();
  world.clock.advance(MINUTE);
  const people = openChange(world, played);
  const jobs = startJobs(world, workers, people, played);

  const deliveries: Delivery[] = [];
  for (const [index, round] of rounds.entries()) {
    if (index > 0) await people.act(round.action);
    await deliver(world, round.webhooks, deliveries);
    jobs.arm(round.troubles);
    await jobs.work(round.first, round.jobs);
    if (round.minutes > 0) await jobs.wait(round.minutes);
  }
  jobs.arm([]);
  await comeToRest(world, jobs, people);
  for (const twin of people.twins) twin.close();
  if (people.twins.length > 0) await comeToRest(world, jobs, people);

  const dead = await Promise.all(
    Object.values(world.queues).map(async (queue) => (await queue.depth()).dead),
  );
  checkNothingLost(people, dead.some(Boolean) || LASTING.some((name) => name in jobs.struck));
  if (people.change.state === "open") {
    for (const queue of Object.values(world.queues)) await queue.redrive();
    // Only the next publish can undo a write that landed after its job, or a click that no webhook reported.
    const wasClicked = people.change.threads().some(({ resolvedBy }) => resolvedBy === "outsider");
    const mayLoseClicks = played.forge === "gitlab" || rounds.some(({ webhooks }) => webhooks === "lost");
    const wasReopened = [...people.decisions.values()].some(({ deed }) => deed === "unresolve");
    const isStalePass = mayLoseClicks && wasReopened && checkOf(people.change) === "success";
    const isAsked = !isReviewed(people) || wasClicked || isStalePass || "forge-write late" in jobs.struck;
    if (isAsked) await people.act({ deed: "ask-for-review", pick: 0 });
    if (isAsked || dead.some(Boolean)) await comeToRest(world, jobs, people);
    checkThreads(people);
  }
  await checkConduct(world, people);

  const spent = () => [world.prompts.length, world.writes().length];
  const before = spent();
  await comeToRest(world, jobs, people);
  deepStrictEqual(spent(), before, "9: a change at rest still costs calls");
  return jobs.struck;
}

function trailOf({ log }: World): string {
  const lines = log.lines.filter((line) => line.function !== "ingest" && line.message !== "job done");
  const fields = ({ job, message, head, state, status, outcome, reason, error }) =>
    [job, message, head?.slice(0, 7), state, status, outcome, reason, error].filter(Boolean);
  return lines.map((line) => fields(line as never).join(" | ")).join("\n");
}

/** Plays the history of a seed. While it is open, the clients' short pauses before a retry take no time. */
export async function startHistories() {
  const { setTimeout } = timers;
  timers.setTimeout = (async () => {}) as typeof setTimeout;
  syncBuiltinESMExports();
  const worlds = { github: await startWorld("github"), gitlab: await startWorld("gitlab") };
  const workers = {
    github: [startWorker(worlds.github), startWorker(worlds.github)],
    gitlab: [startWorker(worlds.gitlab), startWorker(worlds.gitlab)],
  };
  /** How often each fault struck, and how many histories ran on each forge. */
  const counts: Record<string, number> = {};
  const property = fc.asyncProperty(history, async (played) => {
    const world = worlds[played.forge];
    const struck = await play(world, workers[played.forge], played).catch((error) => {
      throw Object.assign(error, { trail: trailOf(world) });
    });
    for (const [name, times] of Object.entries({ ...struck, [played.forge]: 1 }))
      counts[name] = (counts[name] ?? 0) + times;
  });

  return {
    counts,
    /** Resolves to nothing if every promise held. */
    async check(seed: number, { shrink = false } = {}) {
      const result = await fc.check(property, { seed, numRuns: 1, unbiased: true, endOnFailure: !shrink });
      if (result.failed) return { history: result.counterexample![0], error: result.errorInstance as Error };
    },
    async close(): Promise<void> {
      timers.setTimeout = setTimeout;
      syncBuiltinESMExports();
      await Promise.all([worlds.github.close(), worlds.gitlab.close()]);
    },
  };
}
