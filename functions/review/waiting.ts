import type { Artifact } from "@riffle/engine/artifact/artifact";
import { messageOf, PermanentError, RetryableError } from "@riffle/engine/errors";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { clip } from "@riffle/engine/text/lines";
import { AWS_ERROR } from "@riffle/runtime/aws-call";
import { DAY, HOUR, MINUTE } from "@riffle/runtime/clock";
import type { Attempt } from "@riffle/runtime/jobs/handler";
import { sendReviewJob } from "@riffle/runtime/jobs/review-job";
import type { Renewal } from "@riffle/runtime/records/run";
import type { Log } from "@riffle/runtime/telemetry/log";
import type { ReviewDependencies } from "./dependencies.ts";
import type { ChangeJob, RunTracker } from "./run-tracker.ts";

const LONGEST_BACK_OFF_MS = 30 * MINUTE;
const LONGEST_RETRY_AFTER_MS = 6 * HOUR;
/** Lambda ends a chain of self-sent messages at 16. */
const MAX_RESUMES = 12;
/** A budget that never covers the change must not be tried every day. */
const MAX_RENEWALS = 3;

/** When the sweep should go on with a review that a daily budget cut short. */
export function renewalOf(job: ChangeJob, { interruption }: Artifact, now: number): Renewal {
  const renewals = job.type === "review" && job.cause === "renewal" ? (job.sequence ?? 0) : 0;
  const waitMs = interruption?.cause === "budget" ? interruption.retryAfterMs : undefined;
  return waitMs === undefined || renewals >= MAX_RENEWALS ? {} : { renewsAt: now + waitMs, renewals };
}

/** Puts the run aside for the sweep to resume, which frees its queue. False once it has waited for a day. */
export async function waitOut(
  { clock }: ReviewDependencies,
  tracker: RunTracker,
  throttle: { by: "model provider" | "forge"; retryAfterMs: number | undefined },
  log: Log,
): Promise<boolean> {
  const now = clock.now();
  const { waits, startedAt } = tracker.run;
  if (now - startedAt > DAY) return false;
  const backOff = Math.min(MINUTE * 2 ** waits, LONGEST_BACK_OFF_MS);
  const waitMs = Math.max(backOff, Math.min(throttle.retryAfterMs ?? 0, LONGEST_RETRY_AFTER_MS));
  const reason = `The ${throttle.by} is limiting requests or does not answer. The review resumes by itself.`;
  await tracker.conclude("waiting", { type: "throttled", reason, notBefore: now + waitMs });
  log.warn("review waiting", { throttledBy: throttle.by, waitMs });
  log.measure({ Waits: 1 });
  return true;
}

/** Goes on in a new job after a time limit or a restart. False when that has happened too often. */
export async function continueLater(
  { reviewQueue }: ReviewDependencies,
  tracker: RunTracker,
  log: Log,
): Promise<boolean> {
  const { waits, resumes, deliveryId } = tracker.run;
  if (resumes >= MAX_RESUMES) return false;
  const { repository, number } = tracker.record;
  await tracker.save({ type: "interrupted" });
  const sequence = waits + resumes + 1;
  await sendReviewJob(reviewQueue, {
    type: "review",
    cause: "resume",
    deliveryId,
    repository,
    number,
    sequence,
  });
  log.info("review continues in a new job");
  return true;
}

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
