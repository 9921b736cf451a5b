import { openFaultyChanges, tally, withDefect } from "../../support/faulty-changes.ts";
import { startServed, until } from "../../support/served.ts";
import { repeat, rounded } from "../support/timing.ts";

const BATCHES = 10;
const BATCH = 100;

/** One server's memory after each hundred reviews, ten new repositories a hundred. */
export async function memory() {
  const NODE_OPTIONS = `--expose-gc --import=${new URL("memory-probe.mjs", import.meta.url)}`;
  const served = await startServed("github", withDefect, { NODE_OPTIONS });
  const rows = await repeat(BATCHES, async (batch) => {
    const changes = openFaultyChanges(served.sim, BATCH, 10);
    await served.deliver();
    await served.settle();
    served.server.signal("SIGUSR2");
    await until(() => served.logged("memory").length > batch);
    const { heapUsed, external, rss } = served.logged("memory")[batch];
    const sizes = Object.entries({ heap: heapUsed, external, resident: rss });
    const megabytes = Object.fromEntries(
      sizes.map(([name, bytes]) => [`${name} MB`, rounded(bytes / 2 ** 20, 1)]),
    );
    return [`${(batch + 1) * BATCH} reviews`, { ...megabytes, lost: tally(changes).lost }];
  });
  await served.close();
  return Object.fromEntries(rows);
}
