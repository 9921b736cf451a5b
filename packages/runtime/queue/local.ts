import { randomUUID } from "node:crypto";
import type { Fifo, Held, Step } from "./fifo.ts";
import { MAX_ATTEMPTS, type Queue, type Received, type Receiver } from "./queue.ts";

export interface LocalQueue extends Queue, Receiver {
  /** Called whenever a message may have become available. */
  onChange(listener: () => void): void;
}

interface Keeping {
  /** Resolves once these steps, and all before them, are durable. */
  append(steps: Step[]): Promise<void>;
  bury(message: Held): Promise<void>;
}

/** A queue that one process both fills and drains. */
export function localQueue(fifo: Fifo, keeping: Keeping, now: () => number): LocalQueue {
  const listeners: (() => void)[] = [];
  const take = (...steps: Step[]) => {
    for (const step of steps) fifo.apply(step);
    return keeping.append(steps);
  };
  const announce = () => {
    for (const listener of listeners) listener();
  };
  const remove = ({ group, id }: Held) => take({ op: "remove", group, id }).finally(announce);

  async function deliver(message: Held): Promise<Received[]> {
    if (message.attempts >= MAX_ATTEMPTS) {
      await keeping.bury(message);
      await remove(message);
      return [];
    }
    const { id, group, body, sentAt } = message;
    // The attempt is on record before the work starts, so a job that kills the process runs out of attempts.
    await take({ op: "take", group, id });
    const release = async (delayMs: number) => fifo.hide(message, now() + delayMs);
    return [
      { id, group, body, sentAt, attempt: message.attempts, acknowledge: () => remove(message), release },
    ];
  }

  async function receive(limit: number): Promise<Received[]> {
    const claimed: Held[] = [];
    while (claimed.length < limit) {
      const message = fifo.claim(now());
      if (!message) break;
      claimed.push(message);
    }
    const received = (await Promise.all(claimed.map(deliver))).flat();
    const buriedAny = received.length < claimed.length;
    return buriedAny ? [...received, ...(await receive(limit - received.length))] : received;
  }

  return {
    async send({ body, group, deduplicationId }) {
      // A duplicate also waits: the first copy may not be durable yet.
      if (fifo.hasSeen(deduplicationId, now())) return take();
      // The message comes first, so that a torn write cannot keep the id and lose the message.
      await take(
        { op: "add", message: { id: randomUUID(), group, body, sentAt: now(), attempts: 0 } },
        { op: "seen", deduplicationId, at: now() },
      );
      announce();
    },
    receive,
    onChange: (listener) => void listeners.push(listener),
  };
}
