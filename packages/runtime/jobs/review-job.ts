import { digest } from "@riffle/engine/text/digest";
import { ForgeEvent, RepositoryRef } from "@riffle/platforms/event";
import * as z from "zod";
import type { Queue } from "../queue/queue.ts";

/** A review that no webhook announced. */
const ForwardedReview = z.object({
  type: z.literal("review"),
  deliveryId: z.string(),
  repository: RepositoryRef,
  number: z.int(),
  /** The first two are a member's commands. `resume` follows a pause or a wait, `renewal` a spent daily budget. */
  cause: z.enum(["review", "full-review", "resume", "renewal", "sweep"]),
  /** The head that the member or the sweep saw. A member's command approves an outsider's change for it alone. */
  head: z.string().optional(),
  /** Tells one continuation of a run from the next, which keeps the run's delivery id. */
  sequence: z.int().optional(),
});

export const ReviewMessage = z.object({ version: z.literal(1), job: z.union([ForgeEvent, ForwardedReview]) });
export type ReviewJob = z.infer<typeof ReviewMessage>["job"];

export function sendReviewJob(queue: Queue, job: ReviewJob): Promise<void> {
  return queue.send({
    body: JSON.stringify({ version: 1, job }),
    group: `${job.repository.forge}:${job.repository.id}:${laneOf(job)}`,
    deduplicationId: digest(job),
  });
}

function laneOf(job: ReviewJob): string {
  if (job.type === "comment") return `${job.number}:commands`;
  // A pipeline's status must not wait behind a review of its change.
  return "number" in job && job.type !== "pipeline" ? String(job.number) : job.type;
}
