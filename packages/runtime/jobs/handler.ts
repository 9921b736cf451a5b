import { messageOf, PermanentError, RetryableError } from "@riffle/engine/errors";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import type { RepositoryRef } from "@riffle/platforms/event";
import { MINUTE, SECOND } from "../clock.ts";
import { MAX_ATTEMPTS, type Received } from "../queue/queue.ts";
import type { Log } from "../telemetry/log.ts";
import { parseVersioned, type VersionedSchema } from "../versioned.ts";

export interface Attempt {
  /** If this one throws, the message becomes a dead letter. */
  last: boolean;
  sentAt: number;
  /** Fires shortly before the time limit and when the server stops: save what is done and return. */
  signal: AbortSignal;
  /** Carries the delivery id, the repository and the change. */
  log: Log;
}

/** Returning acknowledges the message. Throwing offers it again, after the error's `retryAfterMs` if it has one. */
export type JobHandler<Job> = (job: Job, attempt: Attempt) => Promise<void>;

/** Resolves to the delay after which to offer the message again, or to nothing when it is done. */
export type Worker = (
  message: Pick<Received, "body" | "attempt" | "sentAt">,
  signal: AbortSignal,
) => Promise<number | undefined>;

interface Job {
  type: string;
  deliveryId: string;
  repository: RepositoryRef;
  number?: number | undefined;
}

export function createWorker<J extends Job>(
  schema: VersionedSchema<{ job: J }>,
  handler: JobHandler<J>,
  baseLog: Log,
): Worker {
  return async ({ body, attempt, sentAt }, signal) => {
    const started = performance.now();
    let log = baseLog.with({ attempt });
    try {
      const { job } = parseVersioned(schema, body, "A queued message");
      const { deliveryId, repository, number, type } = job;
      log = log.with({ deliveryId, forge: repository.forge, repository: repository.path, number, job: type });
      await handler(job, { last: attempt >= MAX_ATTEMPTS, sentAt, signal, log });
      log.info("job done");
      return undefined;
    } catch (error) {
      const retryInMs = retryDelay(error, attempt);
      log.error("job failed", { error: createRedactor().mask(messageOf(error)), retryInMs });
      log.measure({ Failures: 1 });
      return retryInMs;
    } finally {
      log.measure({ JobMilliseconds: Math.round(performance.now() - started) });
    }
  };
}

function retryDelay(error: unknown, attempt: number): number {
  // Only the queue can make a dead letter, so a message that cannot succeed uses up its attempts quickly.
  if (error instanceof PermanentError || attempt >= MAX_ATTEMPTS) return SECOND;
  const asked = error instanceof RetryableError ? (error.retryAfterMs ?? 0) : 0;
  return Math.min(Math.max(asked, 5 * SECOND * 3 ** (attempt - 1)), 60 * MINUTE);
}
