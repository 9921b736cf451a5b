// The queue on disk under a steady 500 messages a second, while it is being drained, and then flat out.
import "./support/setup.ts";
import { consumer } from "@riffle/runtime/jobs/consumer";
import { openDiskQueue } from "@riffle/runtime/queue/disk";
import { scratchFolder } from "../support/git-folder.ts";
import { memoryLog } from "../support/memory-log.ts";
import { sendAtRate } from "./support/open-loop.ts";

async function measure(count: number, perSecond: number) {
  const queue = await openDiskQueue(scratchFolder());
  let handled = 0;
  const running = consumer(queue, async () => void handled++, 8, memoryLog());
  queue.onChange(running.poll);
  const times = await sendAtRate(count, perSecond, (n) =>
    queue.send({ body: "x".repeat(250), group: `change-${n % 500}`, deduplicationId: String(n) }),
  );
  await running.drain();
  await queue.close();
  return { ...times, handled };
}

console.table({ steady: await measure(5000, 500), burst: await measure(10_000, Infinity) });
