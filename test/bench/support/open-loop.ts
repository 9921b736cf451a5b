import { setTimeout } from "node:timers/promises";
import { percentile, rounded } from "./timing.ts";

/** Starts each send when it is due, whether or not the earlier ones have ended, and times it from that moment. */
export async function sendAtRate(count: number, perSecond: number, send: (n: number) => Promise<unknown>) {
  const started = performance.now();
  const sends: Promise<number>[] = [];
  for (let n = 0; n < count; n++) {
    const due = started + (n * 1000) / perSecond;
    if (due > performance.now()) await setTimeout(due - performance.now());
    sends.push(send(n).then(() => performance.now() - due));
  }
  const times = await Promise.all(sends);
  const at = (share: number) => rounded(percentile(times, share), 1);
  return {
    sent: count,
    "a second": rounded((1000 * count) / (performance.now() - started)),
    "p50 ms": at(0.5),
    "p99 ms": at(0.99),
    "max ms": at(1),
  };
}
