// The queue on disk under a steady 500 messages a second, while it is being drained, and then flat out.
import "../offline.ts";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { consumer } from "@riffle/runtime/jobs/consumer";
import { openDiskQueue } from "@riffle/runtime/queue/disk";
import { memoryLog } from "../support/memory-log.ts";

async function measure(count: number, perSecond: number) {
  const folder = mkdtempSync(join(tmpdir(), "riffle-bench-"));
  const queue = await openDiskQueue(join(folder, "queue"));
  let handled = 0;
  const running = consumer(queue, async () => void handled++, 8, memoryLog());
  queue.onChange(running.poll);
  const started = performance.now();
  const sends: Promise<number>[] = [];
  for (let n = 0; n < count; n++) {
    const due = started + (n * 1000) / perSecond;
    if (due > performance.now()) await setTimeout(due - performance.now());
    const message = { body: "x".repeat(250), group: `change-${n % 500}`, deduplicationId: String(n) };
    sends.push(queue.send(message).then(() => performance.now() - due));
  }
  const times = (await Promise.all(sends)).sort((a, b) => a - b);
  const seconds = (performance.now() - started) / 1000;
  await running.drain();
  await queue.close();
  rmSync(folder, { recursive: true });
  const at = (share: number) => Number(times[Math.floor(share * (count - 1))]!.toFixed(1));
  return {
    sent: count,
    handled,
    "sends a second": Math.round(count / seconds),
    "p50 ms": at(0.5),
    "p99 ms": at(0.99),
  };
}

console.table({ steady: await measure(5000, 500), burst: await measure(10_000, Infinity) });
