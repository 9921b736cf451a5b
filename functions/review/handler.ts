import type { JobHandler } from "@riffle/runtime/jobs/handler";
import { sendArtifact, sendPublishJob } from "@riffle/runtime/jobs/publish-job";
import type { ReviewJob } from "@riffle/runtime/jobs/review-job";
import { changeSlot } from "@riffle/runtime/records/change";
import { readMode } from "@riffle/runtime/records/mode";
import { readRecord } from "@riffle/runtime/records/record";
import { hasReview } from "@riffle/runtime/records/run";
import { handleChangeJob } from "./change-job.ts";
import { handleCommentJob } from "./conversation/comment-job.ts";
import { refreshRepository } from "./default-branch.ts";
import type { ReviewDependencies } from "./dependencies.ts";

/** The publish function enforces shadow mode, so that a change of mode also reaches the jobs in its queue. */
export function createReviewHandler(dependencies: ReviewDependencies): JobHandler<ReviewJob> {
  return async (job, attempt) => {
    const mode = await readMode(dependencies.store, job.repository);
    if (mode === "off") return attempt.log.info("review skipped", { reason: "The mode is off." });
    switch (job.type) {
      case "comment":
        return handleCommentJob(dependencies, job, attempt, mode);
      case "default-branch-push":
        return refreshRepository(dependencies, job.repository, attempt);
      case "pipeline":
        return forwardPipeline(dependencies, job);
      case "merge-queue": {
        const reason = "Each change in the merge queue has its own review.";
        const status = { type: "status", state: "merge-queue", reason, gate: false } as const;
        return sendPublishJob(dependencies.publishQueue, { ...job, ...status });
      }
      case "thread-resolved": {
        const { run } = await readRecord(dependencies.store, changeSlot(job));
        return run && hasReview(run) ? sendArtifact(dependencies.publishQueue, job, run.id) : undefined;
      }
      default:
        return handleChangeJob(dependencies, job, attempt, mode);
    }
  };
}

async function forwardPipeline(
  { forges, store, publishQueue }: ReviewDependencies,
  { deliveryId, repository, head, number: named }: Extract<ReviewJob, { type: "pipeline" }>,
): Promise<void> {
  const changes =
    named === undefined ? await forges.open(repository, "read").listChangesAt(head) : [{ number: named }];
  for (const { number } of changes) {
    const { check } = await readRecord(store, changeSlot({ repository, number }));
    if (check?.gate !== false)
      await sendPublishJob(publishQueue, { type: "pipeline", deliveryId, repository, number });
  }
}
