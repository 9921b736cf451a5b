import type { ForgeName } from "../simulators/simulator.ts";
import { openFaultyChanges, tally, withDefect } from "./faulty-changes.ts";
import { startServed, until } from "./served.ts";

/**
 * Kills `riffle serve` with SIGKILL right after it has accepted the webhooks, while a model call is open, and just
 * as a comment reaches the forge. No webhook is sent twice, and the run ends before the sweep would look.
 */
export async function reviewThroughKills(forge: ForgeName, count: number) {
  const served = await startServed(forge, withDefect);
  try {
    const { sim, model } = served;
    const changes = openFaultyChanges(sim, count, 2);
    const accepted = (await served.deliver()).filter((status) => status === 202).length;
    await served.killAndRestart();

    const killed: string[] = [];
    const killOnce = async (moment: string) => {
      if (killed.includes(moment)) return;
      killed.push(moment);
      await served.killAndRestart();
      restarts++;
    };
    let restarts = 1;
    model.script = async (call) => {
      await killOnce("model");
      return withDefect(call);
    };
    sim.faults.onRequest(({ kind, body }) => {
      return restarts === 2 && kind === "write" && body.includes("Defect in") && killOnce("comment");
    });
    await until(() => restarts === 3, { seconds: 60 });
    await served.settle();
    return { accepted, kills: restarts, ...tally(changes) };
  } finally {
    await served.close();
  }
}
