import { Fifo, type Held } from "@riffle/runtime/queue/fifo";
import { localQueue } from "@riffle/runtime/queue/local";
import type { Message } from "@riffle/runtime/queue/queue";

/** `sent` holds every message that was offered, duplicates included; `jobs()` their parsed jobs. */
export function memoryQueue(now: () => number = Date.now) {
  const fifo = new Fifo();
  const dead: Held[] = [];
  const sent: Message[] = [];
  const queue = localQueue(fifo, { append: async () => {}, bury: async (held) => void dead.push(held) }, now);
  return {
    ...queue,
    sent,
    jobs: () => sent.map(({ body }) => JSON.parse(body).job),
    send(message: Message) {
      sent.push(message);
      return queue.send(message);
    },
    depth: async () => ({ pending: fifo.size, dead: dead.length }),
    async redrive() {
      const letters = dead.splice(0);
      for (const { id, group, body } of letters) await queue.send({ group, body, deduplicationId: id });
      return letters.length;
    },
  };
}
