import { openFaultyChanges, tally, withDefect } from "../../support/faulty-changes.ts";
import { startServed } from "../../support/served.ts";
import { repeat, rounded } from "../support/timing.ts";
import { PROBE, usageOf } from "../support/usage.ts";

const BATCHES = 10;
const BATCH = 100;

/** One server's memory after each hundred reviews, ten new repositories a hundred. */
export async function memory() {
  const served = await startServed("github", withDefect, { NODE_OPTIONS: `--expose-gc ${PROBE}` });
  const rows = await repeat(BATCHES, async (batch) => {
    const changes = openFaultyChanges(served.sim, BATCH, 10);
    await served.deliver();
    await served.settle();
    const { heapUsed, external, rss } = await usageOf(served);
    const sizes = Object.entries({ heap: heapUsed, external, resident: rss });
    const megabytes = Object.fromEntries(
      sizes.map(([name, bytes]) => [`${name} MB`, rounded(bytes / 2 ** 20, 1)]),
    );
    return [`${(batch + 1) * BATCH} reviews`, { ...megabytes, lost: tally(changes).lost }];
  });
  await served.close();
  return Object.fromEntries(rows);
}
