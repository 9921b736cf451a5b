import { setImmediate } from "node:timers/promises";
import { MINUTE, SECOND } from "@riffle/runtime/clock";
import { threadsOf } from "../support/posted.ts";
import type { World } from "../support/world.ts";
import type { Call, History, Trouble } from "./history.ts";
import type { People } from "./people.ts";
import { slotOf } from "./project.ts";
import { startWitness } from "./witness.ts";
import type { Fate, startWorker } from "./worker.ts";

type Stage = "review" | "publish";
const WRITES: Call[] = ["forge-write", "record", "put", "send"];
const NEVER = new AbortController().signal;

/** Runs jobs one at a time, or one in the middle of another, so that a history always plays out the same way. */
export function startJobs(
  world: World,
  idle: ReturnType<typeof startWorker>[],
  people: People,
  { lag, forgetful }: History,
) {
  let armed: (Trouble & { calls: number })[] = [];
  /** How often each trouble struck. */
  const struck: Record<string, number> = {};
  const broken: unknown[] = [];
  const threadStates = () => new Map(threadsOf(people.change).map(({ id, resolved }) => [id, resolved]));

  function draw(call: Call): Trouble["what"] | undefined {
    const counted = armed.filter(({ on }) => on === call || (on === "write" && WRITES.includes(call)));
    const due = counted.filter((each) => each.calls++ >= each.at && each.calls <= each.at + each.times)[0];
    const name = due && (typeof due.what === "object" ? "interleaving" : `${due.on} ${due.what}`);
    if (name) struck[name] = (struck[name] ?? 0) + 1;
    return due?.what;
  }

  function fateOf(known: Map<string, boolean>): Fate {
    const witness = startWitness(people, { lag, mayRepeat: () => "forge-write late" in struck });
    let interruption: Promise<void> | undefined;
    let slow = false;
    return {
      async before(call) {
        await interruption;
        const what = draw(call);
        slow ||= what === "slow";
        if (typeof what !== "object") return what;
        interruption = (async () => {
          await people.act(what);
          await world.deliver();
          await work(what.pick % 2 ? "review" : "publish", 4);
        })();
        await interruption;
      },
      async watch(write) {
        const [judge, before] = [witness(), threadStates()];
        try {
          return await write();
        } finally {
          for (const [id, resolved] of threadStates())
            if (before.get(id) !== resolved) known.set(id, resolved);
          // The handlers would catch it.
          try {
            judge();
          } catch (error) {
            broken.push(error);
          }
        }
      },
      async onSleep() {
        if (slow) await world.sim.faults.landLateWrites();
      },
      async silence(ask) {
        const open = threadsOf(people.change).filter(({ resolved }) => !resolved);
        const answer = await ask();
        const { findings, ...rest } = JSON.parse((answer as { text: string }).text);
        const news = [findings ?? []]
          .flat()
          .filter((claim) => !open.some(({ text }) => slotOf(text) === slotOf(JSON.stringify(claim))));
        return { ...answer, text: JSON.stringify({ ...rest, findings: findings && news }) };
      },
    };
  }

  async function run(job: (worker: (typeof idle)[number]) => Promise<void>): Promise<void> {
    const worker = idle.pop()!;
    if (forgetful) await world.store.erase("cache/");
    const known = threadStates();
    const logged = world.log.lines.length;
    Object.assign(worker, { dead: false, fate: fateOf(known) });
    try {
      await job(worker);
      // Calls that a failed job had started in parallel run out.
      worker.dead = true;
      await setImmediate();
      await world.sim.faults.landLateWrites();
    } finally {
      idle.push(worker);
    }
    const last = world.log.lines.slice(logged).slice(-2);
    if (
      last[0]?.outcome === "published" &&
      last[0].number === people.change.number &&
      last[1]?.message === "job done"
    )
      people.notePublished(known);
    if (broken.length > 0) throw broken[0];
  }

  /** Resolves to whether there was any job. */
  async function work(first: Stage, limit: number): Promise<boolean> {
    for (let done = 0; done < limit && idle.length > 0; done++) {
      world.clock.advance(SECOND);
      let stage = first;
      let [message] = await world.queues[stage].receive(1);
      stage = message ? first : first === "review" ? "publish" : "review";
      message ??= (await world.queues[stage].receive(1))[0];
      if (!message) return done > 0;
      await run(async (worker) => {
        const delay = await worker.pipeline.workers[stage](message, NEVER);
        if (!worker.dead) await (delay === undefined ? message.acknowledge() : message.release(delay));
      });
    }
    return true;
  }

  return {
    struck,
    work,
    /** Lets time pass, and sweeps. */
    wait(minutes: number): Promise<void> {
      world.clock.advance(minutes * MINUTE);
      people.change.catchUp();
      return run(({ pipeline }) => pipeline.sweep(NEVER).catch(() => {}));
    },
    arm(troubles: Trouble[]): void {
      armed = troubles.map((trouble) => ({ ...trouble, calls: 0 }));
    },
  };
}
