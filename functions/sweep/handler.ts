import type { SweepDependencies } from "./dependencies.ts";
import { enqueueMissed } from "./missed.ts";
import { tendPending } from "./pending.ts";

/** Safe to call at any rate: the forges are asked at most once in four minutes. */
export function createSweep(dependencies: SweepDependencies): (signal?: AbortSignal) => Promise<void> {
  return async (signal) => {
    await tendPending(dependencies, signal);
    await enqueueMissed(dependencies, signal);
  };
}
