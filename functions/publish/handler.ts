import { concludeNotice } from "@riffle/engine/lifecycle/conclusion";
import type { Forges } from "@riffle/platforms/forge";
import type { Clock } from "@riffle/runtime/clock";
import type { JobHandler } from "@riffle/runtime/jobs/handler";
import type { PublishJob, ReplyJob, StatusJob } from "@riffle/runtime/jobs/publish-job";
import { advance, changeSlot } from "@riffle/runtime/records/change";
import { readMode } from "@riffle/runtime/records/mode";
import { readRecord } from "@riffle/runtime/records/record";
import { replySlot } from "@riffle/runtime/records/replies";
import { isOpen, type Run } from "@riffle/runtime/records/run";
import type { Store } from "@riffle/runtime/store/store";
import type { Log } from "@riffle/runtime/telemetry/log";
import { runArtifactJob } from "./artifact-job.ts";
import { finishRunningCheck, recountCheck, repeatCheck } from "./check.ts";
import { publishNotice } from "./publish-notice.ts";
import { publishReply } from "./publish-reply.ts";
import type { JobTarget } from "./target.ts";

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
        await forge.setCheck({ ...concludeNotice(job, job.gate), head: job.head });
      return;
    }
    const record = await readRecord(store, changeSlot({ repository, number }));
    const target = { forge, number, clock, store, record };
    if (mode !== "on") {
      const reason = `The mode is ${mode}.`;
      await finishRunningCheck(target, "held", reason);
      if (job.type === "artifact") await advance(store, job, { type: "ended", status: "withheld", reason });
      return attempt.log.info("nothing posted", { mode });
    }
    if (job.type === "artifact") return runArtifactJob(job, target, attempt);
    if (job.type === "reply") return runReplyJob(job, target, attempt.log);
    if (job.type === "check") return recountCheck(target, job.head);
    if (job.type === "pipeline") return repeatCheck(target);
    if (isOutdated(job, target.record.run)) return attempt.log.info("status outdated", { state: job.state });
    return publishNotice(target, job);
  };
}

async function runReplyJob(job: ReplyJob, target: JobTarget, log: Log): Promise<void> {
  const { body, settle } = await readRecord(target.store, replySlot(job));
  if (body === undefined) return log.warn("reply no longer stored", { replyId: job.replyId });
  return publishReply(target, { key: job.replyId, commentId: job.commentId, body, settle });
}

/** A status that is repeated or replayed must not undo what followed it. */
function isOutdated({ runId, head, state }: StatusJob, run: Run | undefined): boolean {
  if (runId === undefined) return false;
  // A check is started only if something is sure to finish it.
  if (state === "running") return run?.id !== runId || !isOpen(run);
  if (run?.id !== runId) return run?.head === head;
  return run.status === "published" || (state === "waiting" && !isOpen(run));
}
