import { digest } from "@riffle/engine/text/digest";
import { RepositoryRef } from "@riffle/platforms/event";
import * as z from "zod";
import type { Queue } from "../queue/queue.ts";

const origin = { deliveryId: z.string(), repository: RepositoryRef };

/** Sent again for the same run when threads or the gate have changed since it was published. */
const ArtifactJob = z.object({ ...origin, type: z.literal("artifact"), number: z.int(), runId: z.string() });

const ReplyJob = z.object({
  ...origin,
  type: z.literal("reply"),
  number: z.int(),
  /** The comment that is answered. */
  commentId: z.string(),
  /** Names the stored reply, whose text may quote code. One id is posted once. */
  replyId: z.string(),
});

const StatusJob = z.object({
  ...origin,
  type: z.literal("status"),
  /** Absent, like `runId`, for a merge queue's commit. */
  number: z.int().optional(),
  runId: z.string().optional(),
  head: z.string(),
  /** `held`: paused, or waiting for a member. `superseded`: a newer commit took the place of this head. */
  state: z.enum(["running", "waiting", "held", "skipped", "draft", "superseded", "failed", "merge-queue"]),
  /** Plain text: why, and what to do next. */
  reason: z.string(),
  /** The team has set `gate.failOn`. */
  gate: z.boolean(),
});

/** A change has left or rejoined the changes that share this commit, so its check is worked out again. */
const CheckJob = z.object({ ...origin, type: z.literal("check"), number: z.int(), head: z.string() });

/** The change has a new pipeline, which must get the status that its commit has already. */
const PipelineJob = z.object({ ...origin, type: z.literal("pipeline"), number: z.int() });

export const PublishMessage = z.object({
  version: z.literal(1),
  job: z.discriminatedUnion("type", [ArtifactJob, ReplyJob, StatusJob, CheckJob, PipelineJob]),
});
export type PublishJob = z.infer<typeof PublishMessage>["job"];
export type ArtifactJob = z.infer<typeof ArtifactJob>;
export type ReplyJob = z.infer<typeof ReplyJob>;
export type StatusJob = z.infer<typeof StatusJob>;

export function statusJob(
  { repository, number }: { repository: RepositoryRef; number: number },
  { id, deliveryId, head, gate }: { id: string; deliveryId: string; head: string; gate: boolean },
  state: StatusJob["state"],
  reason: string,
): StatusJob {
  return { type: "status", deliveryId, repository, number, runId: id, head, state, reason, gate };
}

export function sendPublishJob(queue: Queue, job: PublishJob): Promise<void> {
  return queue.send({
    body: JSON.stringify({ version: 1, job }),
    group: `${job.repository.forge}:${job.repository.id}:${job.number ?? "merge-queue"}`,
    deduplicationId: digest(job),
  });
}

/** For a run that is already published, this recounts the summary and the gate from the threads as they stand. */
export function sendArtifact(
  queue: Queue,
  { deliveryId, repository, number }: Omit<ArtifactJob, "type" | "runId">,
  runId: string,
): Promise<void> {
  return sendPublishJob(queue, { type: "artifact", deliveryId, repository, number, runId });
}
