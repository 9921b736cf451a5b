import { messageOf, PermanentError } from "@riffle/engine/errors";
import type { Log } from "@riffle/runtime/telemetry/log";
import pLimit from "p-limit";

const PARALLEL = 8;

/** One item's failure does not hold up the others. Resolves to false if trying again could do more. */
export async function forEach<T>(
  items: readonly T[],
  { log, signal }: { log: (item: T) => Log; signal: AbortSignal | undefined },
  task: (item: T) => Promise<void>,
): Promise<boolean> {
  const results = await pLimit(PARALLEL).map(items, async (item) => {
    if (signal?.aborted) return false;
    try {
      await task(item);
      return true;
    } catch (error) {
      log(item).error("sweep failed", { error: messageOf(error) });
      log(item).measure({ Failures: 1 });
      return error instanceof PermanentError;
    }
  });
  return results.every(Boolean);
}
