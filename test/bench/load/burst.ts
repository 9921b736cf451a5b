import { reply } from "../../simulators/model.ts";
import { openFaultyChanges, tally, withDefect } from "../../support/faulty-changes.ts";
import { startServed, until } from "../../support/served.ts";
import { rounded, timed } from "../support/timing.ts";

const CHANGES = 500;

/** The model refuses every fifth call for a second, and every fiftieth for longer than a job will wait. */
export async function burst() {
  let [calls, throttled] = [0, 0];
  const served = await startServed("github", (call) => {
    if (++calls % 5 !== 0) return withDefect(call);
    throttled++;
    return reply({ error: "throttle", retryAfterSeconds: calls % 50 === 0 && calls <= CHANGES ? 70 : 1 });
  });
  const changes = openFaultyChanges(served.sim, CHANGES, 50);
  const reviews = () => served.logged("review done");
  const { wall } = await timed(async () => {
    await Promise.all(
      served.sim.webhooks.take().map((each) => served.sim.webhooks.send(each, served.server.url)),
    );
    await until(() => reviews().length >= CHANGES, { seconds: 600, everyMs: 1000 });
    await served.settle();
  });
  await served.close();
  const complete = reviews().filter(({ status }) => status === "complete").length;
  return {
    burst: {
      ...tally(changes),
      reviews: complete,
      "put aside": served.logged("review waiting").length,
      "calls answered": calls - throttled,
      throttled,
      s: rounded(wall / 1000),
    },
  };
}
