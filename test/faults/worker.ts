import { PermanentError, RetryableError } from "@riffle/engine/errors";
import type { Model } from "@riffle/engine/ports/model";
import type { Store } from "@riffle/runtime/store/store";
import { createLog } from "@riffle/runtime/telemetry/log";
import { createPipeline } from "../../cli/serve/pipeline.ts";
import type { Fault } from "../simulators/simulator.ts";
import type { World } from "../support/world.ts";
import type { Call } from "./history.ts";

/** Stands between a job and all that it touches. */
export interface Fate {
  /** What befalls this call, if anything. It may first let people or other jobs act. */
  before(call: Call): Promise<string | number | undefined>;
  /** Runs a write to the forge, and looks at what it did. */
  watch(write: () => Promise<Response>): Promise<Response>;
  onSleep(): Promise<void>;
  /** The model's answer with nothing about the defects that have an open thread. */
  silence<T>(ask: () => Promise<T>): Promise<T>;
}

const FORGE_FAULTS: Record<string, Fault> = {
  throttle: { status: "rate-limit", retryAfterSeconds: 90 },
  applied: { status: 502, effect: "applied" },
  slow: { status: 504, effect: "late" },
  late: { status: "hang-up", effect: "late" },
};
const BAD_ANSWERS = {
  refuse: { text: "", ending: "refused" },
  "cut-off": { text: '{"summary": "", "findings": [', ending: "cut-off" },
  rubbish: { text: 'All is well. {"findings": 0}', ending: "complete" },
} as const;

/**
 * The real handlers as one Lambda instance runs them, with clients of their own. A killed job cannot be stopped
 * from outside, so every call that it still makes fails and does nothing.
 */
export function startWorker(world: World) {
  const worker = { fate: undefined as unknown as Fate, dead: false };

  function checkAlive(): void {
    if (worker.dead) throw new PermanentError("The job was killed.");
  }
  async function meet(call: Call) {
    checkAlive();
    const what = await worker.fate.before(call);
    worker.dead ||= what === "kill";
    checkAlive();
    return what;
  }
  async function write<T>(call: Call, perform: () => Promise<T>, conflict?: T): Promise<T> {
    const what = await meet(call);
    if (what === undefined) return perform();
    if (what === "applied") await perform();
    if (what !== 503 && conflict !== undefined) return conflict;
    throw new RetryableError("The service is unavailable.");
  }

  const store: Store = {
    get: (key) => world.store.get(key),
    getRange: (key, range) => world.store.getRange(key, range),
    list: (prefix) => world.store.list(prefix),
    put: (key, bytes) => write("put", () => world.store.put(key, bytes)),
    putIf: (key, bytes, etag) => write("record", () => world.store.putIf(key, bytes, etag), false),
    delete: (key) => write("put", () => world.store.delete(key)),
    erase: (prefix) => world.store.erase(prefix),
  };
  const queue = (stage: "review" | "publish") => ({
    send: (message) => write("send", () => world.queues[stage].send(message)),
    receive: async () => [],
  });

  const fetch: typeof globalThis.fetch = async (url, init) => {
    // Whether a token or Riffle's own name is cached depends on earlier histories, so those calls do not count.
    if (!/\/(repos|projects)\/|\/graphql$/.test(String(url))) return world.sim.fetch(url, init);
    const isWrite = String(url).endsWith("/graphql")
      ? /"query":"(\s|\\n)*mutation/.test(String(init?.body))
      : (init?.method ?? "GET") !== "GET";
    const what = await meet(isWrite ? "forge-write" : "forge-read");
    if (what !== undefined && what !== "kill-after")
      world.sim.faults.add({
        on: isWrite ? "write" : "read",
        ...(FORGE_FAULTS[what] ?? { status: what as number }),
      });
    if (!isWrite) return world.sim.fetch(url, init);
    const response = await worker.fate.watch(() => world.sim.fetch(url, init));
    worker.dead ||= what === "kill-after";
    checkAlive();
    return response;
  };

  const model: Model = {
    id: "scripted",
    name: "scripted",
    async ask(request) {
      const what = await meet("model");
      if (what === "throttle") throw new RetryableError("Too many requests.", { retryAfterMs: 30_000 });
      const ask = () => world.models.main.ask(request);
      return what === "silence" ? worker.fate.silence(ask) : { ...(await ask()), ...BAD_ANSWERS[what!] };
    },
  };

  const pipeline = createPipeline({
    environment: { GITLAB_NOTES_PER_MINUTE: "1000000", ...world.sim.env },
    ...{ store, fetch, reviewQueue: queue("review"), publishQueue: queue("publish") },
    modelsFor: () => ({ main: model, verifier: model }),
    log: createLog({
      write: (level, message, fields) => world.log.lines.push({ level, message, ...fields }),
      measure() {},
    }),
    clock: {
      now: world.clock.now,
      async sleep(milliseconds) {
        world.clock.advance(milliseconds);
        await worker.fate.onSleep();
      },
    },
  });
  return Object.assign(worker, { pipeline });
}
