import { messageOf } from "@riffle/engine/errors";
import { inTurn } from "../in-turn.ts";
import { JOB_TIME_LIMIT_MS, type Received, type Receiver } from "../queue/queue.ts";
import type { Log } from "../telemetry/log.ts";
import type { Worker } from "./handler.ts";
import { timeLimit } from "./time-limit.ts";

/** Does in one process what Lambda's event source mapping does. */
export function consumer(queue: Receiver, worker: Worker, concurrency: number, log: Log) {
  const running = new Map<Promise<void>, AbortController>();
  const turn = inTurn();
  let stopped = false;
  const report = (error: unknown) => log.error("queue failed", { error: messageOf(error) });

  function start(message: Received): void {
    const limit = timeLimit(JOB_TIME_LIMIT_MS);
    if (stopped) limit.controller.abort(new Error("Riffle is stopping"));
    const job: Promise<void> = worker(message, limit.controller.signal)
      .then((delay) => (delay === undefined ? message.acknowledge() : message.release(delay)))
      .catch(report)
      .finally(() => {
        limit.clear();
        running.delete(job);
        void poll();
      });
    running.set(job, limit.controller);
  }

  /** Starts the messages that are ready, as far as there is room. */
  function poll(): Promise<void> {
    return turn("poll", async () => {
      const room = concurrency - running.size;
      if (!stopped && room > 0) for (const message of await queue.receive(room)) start(message);
    }).catch(report);
  }

  return {
    poll,
    /** Resolves when nothing runs and nothing is ready, and says whether there was work. */
    async drain(): Promise<boolean> {
      let worked = false;
      for (await poll(); running.size > 0; await poll()) {
        worked = true;
        await Promise.all(running.keys());
      }
      return worked;
    },
    /** Asks the running jobs to save their progress, and waits for them. */
    async stop(): Promise<void> {
      stopped = true;
      for (const controller of running.values()) controller.abort(new Error("Riffle is stopping"));
      await this.drain();
    },
  };
}
