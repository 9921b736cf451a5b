import { findSummary } from "@riffle/engine/lifecycle/history";
import { sendArtifact, sendPublishJob, statusJob } from "@riffle/runtime/jobs/publish-job";
import { type ReviewJob, sendReviewJob } from "@riffle/runtime/jobs/review-job";
import { readArtifact } from "@riffle/runtime/records/artifacts";
import { changeSlot } from "@riffle/runtime/records/change";
import { readRecord } from "@riffle/runtime/records/record";
import { hasReview } from "@riffle/runtime/records/run";
import type { Turn } from "./turn.ts";

/** Hands a review to the change's own group, where it waits its turn without holding up commands. */
export function forward(
  { dependencies, job: { deliveryId, repository, number }, change: { head } }: Turn,
  cause: Extract<ReviewJob, { type: "review" }>["cause"],
): Promise<void> {
  return sendReviewJob(dependencies.reviewQueue, {
    type: "review",
    cause,
    deliveryId,
    repository,
    number,
    head,
  });
}

/** Has the summary and the check of the head written again. A run that is still at work will do so anyway. */
export async function refresh(turn: Turn): Promise<void> {
  const { dependencies, job, change, discussion } = turn;
  const { store, publishQueue, reviewQueue } = dependencies;
  const { deliveryId, repository, number } = job;
  const { run } = await readRecord(store, changeSlot(job));
  if (change.state === "closed" || (run && run.head !== change.head)) return;

  if (run?.status === "failed" || (run?.status === "waiting" && run.reason))
    return sendPublishJob(publishQueue, statusJob(job, { ...run, deliveryId }, run.status, run.reason ?? ""));
  if (run && hasReview(run) && (await readArtifact(store, { ...job, runId: run.id })))
    return sendArtifact(publishQueue, job, run.id);
  // The review has expired or the bucket was lost. This head was reviewed before, so nothing new is approved.
  const wasReviewed = run ? hasReview(run) : findSummary(discussion)?.marker.review?.head === change.head;
  if (wasReviewed) return forward(turn, "review");
  if (!run || run.status === "skipped")
    return sendReviewJob(reviewQueue, { type: "check-rerun", deliveryId, repository, number });
}
