import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type Problem, problemOf } from "./problem.ts";

const PAUSES_MS = [250, 1000, 3000];
/** A longer wait costs less in the queue than in a running function. */
const PATIENCE_MS = 20_000;

/** Tries again briefly after a throttle or an outage. Only an abort is thrown. */
export async function withRetries<T>(
  work: () => Promise<T>,
  signal: AbortSignal | undefined,
): Promise<{ value: T } | { problem: Problem }> {
  // The providers' clients leave a listener on the signal for every call, and Node warns at the eleventh.
  if (signal) setMaxListeners(Number.POSITIVE_INFINITY, signal);
  const giveUpAt = Date.now() + PATIENCE_MS;
  for (let attempt = 0; ; attempt++) {
    signal?.throwIfAborted();
    try {
      return { value: await work() };
    } catch (error) {
      signal?.throwIfAborted();
      const problem = problemOf(error);
      const pause = PAUSES_MS[attempt];
      if (pause === undefined || (problem.kind !== "throttle" && problem.kind !== "outage"))
        return { problem };
      const wait = problem.retryAfterMs ?? pause * (0.5 + Math.random() / 2);
      if (Date.now() + wait > giveUpAt) return { problem };
      await sleep(wait, undefined, { signal }).catch(() => signal?.throwIfAborted());
    }
  }
}
