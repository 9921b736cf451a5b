import { setTimeout } from "node:timers/promises";
import { RetryableError } from "@riffle/engine/errors";
import pRetry from "p-retry";

const LONGEST_WAIT_MS = 90_000;

/** Stands in for a queue's redelivery. A longer wait than a person would sit through ends the command. */
export function withRetries<T>(work: () => Promise<T>): Promise<T> {
  return pRetry(work, {
    retries: 3,
    async shouldRetry({ error }) {
      if (!(error instanceof RetryableError) || (error.retryAfterMs ?? 0) > LONGEST_WAIT_MS) return false;
      await setTimeout(error.retryAfterMs ?? 0);
      return true;
    },
  });
}
