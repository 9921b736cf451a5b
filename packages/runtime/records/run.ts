import { MINUTE } from "../clock.ts";
import type { StatusJob } from "../jobs/publish-job.ts";
import { newRunId } from "./artifacts.ts";
import type { ChangeRef, Run } from "./change.ts";

/** Longer than an attempt that times out and the wait for the next, which sets a new deadline. */
const OVERDUE_AFTER_MS = 45 * MINUTE;

/** Review and publish both give these, and a notice is sent again when its reason differs. */
export const REASONS = {
  paused: "Reviews of this change are paused. Comment /riffle resume to go on.",
  newerCommit: "A newer commit took its place.",
};

export function deadlineFrom(now: number): number {
  return now + OVERDUE_AFTER_MS;
}

export function newRun(deliveryId: string, head: string, now: number): Run {
  return {
    id: newRunId(now),
    deliveryId,
    head,
    status: "queued",
    startedAt: now,
    attempts: 0,
    waits: 0,
    resumes: 0,
    deadline: deadlineFrom(now),
    gate: false,
  };
}

export function statusJob(
  { repository, number }: ChangeRef,
  { id, deliveryId, head, gate }: Run,
  state: StatusJob["state"],
  reason: string,
): StatusJob {
  return { type: "status", deliveryId, repository, number, runId: id, head, state, reason, gate };
}
