import { concludeNotice } from "@riffle/engine/lifecycle/conclusion";
import type { Forges } from "@riffle/platforms/forge";
import type { Clock } from "@riffle/runtime/clock";
import type { JobHandler } from "@riffle/runtime/jobs/handler";
import type { PublishJob, ReplyJob, StatusJob } from "@riffle/runtime/jobs/publish-job";
import { changeSlot, endRun, isOver, type Run } from "@riffle/runtime/records/change";
import { readMode } from "@riffle/runtime/records/mode";
import { readRecord } from "@riffle/runtime/records/record";
import { replySlot } from "@riffle/runtime/records/replies";
import type { Store } from "@riffle/runtime/store/store";
import type { Log } from "@riffle/runtime/telemetry/log";
import { runArtifactJob } from "./artifact-job.ts";
import { type JobContext, overrideFor } from "./job-context.ts";
import { publishNotice } from "./publish-notice.ts";
import { publishReply } from "./publish-reply.ts";
import { finishRunningCheck, trackingChecks } from "./running-check.ts";
import { ensureCheck } from "./writer.ts";

interface PublishDependencies {
  forges: Forges;
  store: Store;
  clock: Clock;
}

export function createPublishHandler({ forges, store, clock }: PublishDependencies): JobHandler<PublishJob> {
  return async (job, attempt) => {
    const { repository, number } = job;
    const mode = await readMode(store, repository);
    const forge = forges.open(repository, "write");
    if (number === undefined) {
      if (job.type === "status" && mode === "on")
        await ensureCheck(forge, { ...concludeNotice(job, job.gate), head: job.head });
      return;
    }
    const record = await readRecord(store, changeSlot({ repository, number }));
    const context = trackingChecks({ forge, number, clock, store, record });
    if (mode !== "on") {
      const reason = `The mode is ${mode}.`;
      await finishRunningCheck(context, "held", reason);
      if (job.type === "artifact") await endRun(store, job, "withheld", reason);
      return attempt.log.info("nothing posted", { mode });
    }
    if (job.type === "artifact") return runArtifactJob(job, context, attempt);
    if (job.type === "reply") return runReplyJob(job, context, attempt.log);
    if (isOutdated(job, context.record.run)) return attempt.log.info("status outdated", { state: job.state });
    return publishNotice(context, job, overrideFor(context, job.head));
  };
}

async function runReplyJob(job: ReplyJob, context: JobContext, log: Log): Promise<void> {
  const { body, settle } = await readRecord(context.store, replySlot(job));
  if (body === undefined) return log.warn("reply no longer stored", { replyId: job.replyId });
  return publishReply(context, { key: job.replyId, commentId: job.commentId, body, settle });
}

/** A status that is repeated or replayed must not undo what followed it. */
function isOutdated({ runId, head, state }: StatusJob, run: Run | undefined): boolean {
  if (runId === undefined) return false;
  // A check is started only if something is sure to finish it.
  if (state === "running") return run?.id !== runId || isOver(run);
  if (run?.id !== runId) return run?.head === head;
  return run.status === "published" || (state === "waiting" && isOver(run));
}
