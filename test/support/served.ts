import { setTimeout } from "node:timers/promises";
import { diskQueueAdmin, queueFolder } from "@riffle/runtime/queue/disk";
import type { Script } from "../simulators/model/script.ts";
import { startModelServer } from "../simulators/model.ts";
import type { ForgeName } from "../simulators/simulator.ts";
import { startSimulator } from "../simulators/start.ts";
import { spawnServer } from "./built-command.ts";
import { scratchFolder } from "./git-folder.ts";

export async function until(isDone: () => unknown, { seconds = 300, everyMs = 20 } = {}): Promise<void> {
  const deadline = Date.now() + seconds * 1000;
  while (!(await isDone())) {
    if (Date.now() > deadline) throw new Error(`Not done after ${seconds} s: ${isDone}`);
    await setTimeout(everyMs);
  }
}

/** The built `riffle serve` on real time and disk, with a simulated forge and a scripted model on loopback. */
export async function startServed(forge: ForgeName, script: Script, env: Record<string, string> = {}) {
  const sim = await startSimulator(forge, { quickDiffs: true });
  const model = await startModelServer(script);
  const folder = scratchFolder();
  const settings = { ...sim.env, ...model.env, RIFFLE_DATA_DIR: folder, ...env };
  const queues = (["review", "publish"] as const).map((name) => diskQueueAdmin(queueFolder(folder, name)));

  const served = {
    sim,
    model,
    folder,
    server: await spawnServer(settings),
    deliver: () => sim.webhooks.deliver(served.server.url),
    /** The running server's log entries with this message. */
    logged: (message: string) =>
      served.server.lines
        .filter((line) => line.includes(`"message":"${message}"`))
        .map((line) => JSON.parse(line)),
    /** Waits until both queues are empty. A review that waits for the sweep is in neither. */
    async settle(): Promise<void> {
      for (const queue of queues)
        await until(async () => (await queue.depth()).pending === 0, { everyMs: 100 });
    },
    async killAndRestart(): Promise<void> {
      await served.server.kill();
      served.server = await spawnServer(settings);
    },
    async close(): Promise<void> {
      await served.server.kill();
      await Promise.all([sim.close(), model.close()]);
    },
  };
  return served;
}
