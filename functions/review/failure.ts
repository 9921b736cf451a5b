import { messageOf, PermanentError, RetryableError } from "@riffle/engine/errors";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { clip } from "@riffle/engine/text/lines";
import { AWS_ERROR } from "@riffle/runtime/aws-call";
import { MINUTE } from "@riffle/runtime/clock";
import type { Attempt } from "@riffle/runtime/jobs/handler";
import type { ReviewDependencies } from "./dependencies.ts";
import type { RunTracker } from "./run-tracker.ts";
import { waitOut } from "./waiting.ts";

/** A shorter throttle is sat out in the queue. */
const LONG_THROTTLE_MS = 2 * MINUTE;

/** Returns if the run can wait the error out. Otherwise throws it on, so that the job ends as a dead letter. */
export async function handleFailure(
  dependencies: ReviewDependencies,
  tracker: RunTracker,
  error: unknown,
  { last, log }: Attempt,
): Promise<void> {
  if (tracker.isReviewed) throw error;
  const retryAfterMs = error instanceof RetryableError ? error.retryAfterMs : undefined;
  const isThrottle = retryAfterMs !== undefined && (last || retryAfterMs > LONG_THROTTLE_MS);
  if (isThrottle && (await waitOut(dependencies, tracker, { by: "forge", retryAfterMs }, log))) return;
  if (last) await tracker.end("failed", `The review failed: ${publicReason(error, tracker)}.`);
  throw error;
}

function publicReason(error: unknown, { run }: RunTracker): string {
  const isForPeople =
    (error instanceof RetryableError || error instanceof PermanentError) && error.name !== AWS_ERROR;
  if (!isForPeople) return `the operator's log has the error, under delivery ${run.deliveryId}`;
  return clip(createRedactor().mask(messageOf(error)), 300).replace(/\.$/, "");
}
