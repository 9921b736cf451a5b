import { MINUTE } from "@riffle/runtime/clock";
import type { World } from "../../support/world.ts";

const sizeOf = (items: unknown[]) => Buffer.byteLength(JSON.stringify(items));

/** Runs a world's functions one at a time, and counts what each one uses. */
export function meter(world: World) {
  const bucket = { reads: 0, writes: 0, cacheBytes: 0, otherBytes: 0 };
  // S3 bills a listing as a write, and a deletion not at all.
  for (const [method, kind] of Object.entries({
    get: "reads",
    getRange: "reads",
    put: "writes",
    putIf: "writes",
    list: "writes",
  })) {
    const original = world.store[method];
    world.store[method] = (key, bytes, ...rest) => {
      bucket[kind]++;
      if (method.startsWith("put"))
        bucket[key.startsWith("cache/") ? "cacheBytes" : "otherBytes"] += bytes.length;
      return original(key, bytes, ...rest);
    };
  }
  const totals = () => {
    const [logBytes, promptBytes] = [sizeOf(world.log.lines), sizeOf(world.prompts)];
    const { user, system } = process.cpuUsage();
    return {
      ...bucket,
      messages: world.queues.review.sent.length + world.queues.publish.sent.length,
      forgeRequests: world.sim.requests.length,
      modelCalls: world.prompts.length,
      cpuSeconds: (user + system) / 1e6,
      logBytes,
      promptBytes,
    };
  };

  let usage = {};
  async function count(name: string, invocations: number, work: () => Promise<unknown>) {
    const before = totals();
    await work();
    usage[name] ??= {};
    for (const [key, value] of Object.entries({ ...totals(), invocations })) {
      usage[name][key] = (usage[name][key] ?? 0) + value - (before[key] ?? 0);
    }
    return invocations;
  }
  const work = async (name: "review" | "publish") =>
    count(name, (await world.queues[name].depth()).pending, () => world.run(name));

  return {
    async settle() {
      for (let invoked = 1; invoked > 0; ) {
        invoked = await count("ingest", world.sim.webhooks.pending.length, world.deliver);
        invoked += (await work("review")) + (await work("publish"));
      }
    },
    async sweep(times: number) {
      for (let time = 0; time < times; time++) {
        world.clock.advance(5 * MINUTE);
        await count("sweep", 1, world.sweep);
      }
    },
    /** The usage since the last call, divided. */
    take(divisor = 1) {
      const taken = JSON.parse(JSON.stringify(usage), (_key, value) =>
        typeof value === "number" ? value / divisor : value,
      );
      usage = {};
      return taken;
    },
  };
}
