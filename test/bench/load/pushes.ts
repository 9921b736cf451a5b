import { openFaultyChanges, orderModule, tally, withDefect } from "../../support/faulty-changes.ts";
import { startServed } from "../../support/served.ts";

const PUSHES = 20;

async function pushDuringReview(forge: "github" | "gitlab") {
  let pushes = 0;
  const served = await startServed(forge, async (call) => {
    while (pushes < PUSHES) {
      change!.push({ [`src/step${++pushes}.ts`]: orderModule(`step${pushes}`) });
      await served.deliver();
    }
    return withDefect(call);
  });
  const [change] = openFaultyChanges(served.sim, 1, 1);
  await served.deliver();
  await served.settle();
  await served.close();
  const reviews = served.logged("review done").length;
  return { ...tally([change!]), pushes, reviews, "model calls": served.model.calls.length };
}

/** The pushes arrive, each with its webhook, while the first review waits for its model. */
export async function pushes() {
  return { github: await pushDuringReview("github"), gitlab: await pushDuringReview("gitlab") };
}
