import { SECOND } from "../clock.ts";

/** Fires early enough before the limit for a job to save its progress. */
export function timeLimit(remainingMs: number): AbortSignal {
  return AbortSignal.timeout(Math.floor(remainingMs - Math.min(45 * SECOND, remainingMs / 4)));
}
