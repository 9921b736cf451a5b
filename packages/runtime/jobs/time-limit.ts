import { SECOND } from "../clock.ts";

/** Aborts early enough before the limit for a job to save its progress. */
export function timeLimit(remainingMs: number) {
  const controller = new AbortController();
  const delay = remainingMs - Math.min(45 * SECOND, remainingMs / 4);
  const timer = setTimeout(() => controller.abort(new Error("the time limit was reached")), delay).unref();
  return { controller, clear: () => clearTimeout(timer) };
}
