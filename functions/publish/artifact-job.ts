import type { Artifact } from "@riffle/engine/artifact/artifact";
import { PermanentError } from "@riffle/engine/errors";
import { concludeReview } from "@riffle/engine/lifecycle/conclusion";
import { readHistory } from "@riffle/engine/lifecycle/history";
import { reconcile } from "@riffle/engine/lifecycle/reconcile";
import type { Attempt } from "@riffle/runtime/jobs/handler";
import type { ArtifactJob } from "@riffle/runtime/jobs/publish-job";
import { readArtifact } from "@riffle/runtime/records/artifacts";
import { endRun, markPublished } from "@riffle/runtime/records/change";
import { REASONS } from "@riffle/runtime/records/run";
import { type JobContext, overrideFor } from "./job-context.ts";
import { publishNotice } from "./publish-notice.ts";
import { publishReview } from "./publish-review.ts";
import { ensureCheck } from "./writer.ts";

export async function runArtifactJob(job: ArtifactJob, context: JobContext, attempt: Attempt): Promise<void> {
  const { store, record } = context;
  const awaited = record.run?.id === job.runId && record.run.status !== "published" ? record.run : undefined;
  try {
    const artifact = await readArtifact(store, job);
    if (artifact) return await publish(job, artifact, context, attempt);
    if (awaited) throw new PermanentError("The stored review is gone from the bucket.");
    attempt.log.warn("artifact no longer stored", { runId: job.runId });
  } catch (error) {
    const permanent = error instanceof PermanentError;
    if (!awaited || !(permanent || attempt.last)) throw error;
    const reason = `The review could not be posted. ${permanent ? error.message : "The forge kept failing."}`;
    const { head, gate } = awaited;
    // If even the notice fails, the run stays open and the message becomes a dead letter that can be replayed.
    await publishNotice(context, { head, gate, state: "failed", reason }, overrideFor(context, head));
    await endRun(store, job, "failed", reason);
    if (attempt.last) throw error;
    attempt.log.error("review not posted", { reason });
    attempt.log.measure({ Failures: 1 });
  }
}

async function publish(job: ArtifactJob, artifact: Artifact, context: JobContext, { log }: Attempt) {
  const { forge, number, store, clock, record } = context;
  const { run } = record;
  const { head, base } = artifact.change;
  const override = overrideFor(context, head);

  if (run && run.id !== job.runId) {
    if (run.head !== head) {
      const history = await readHistory(await forge.readDiscussion(number), forge.canWrite);
      await ensureCheck(forge, {
        ...concludeReview(reconcile(artifact, history).current, override),
        head,
        number,
      });
    }
    return log.info("review not posted", { reason: "A later run took its place." });
  }
  const repeated = run?.status === "published";
  if (record.paused && !run?.requested && !repeated) {
    const gate = artifact.policy.failOn !== undefined;
    await publishNotice(context, { head, gate, state: "held", reason: REASONS.paused }, override);
    return endRun(store, job, "skipped", REASONS.paused);
  }

  const { outcome, missedThreads } = await publishReview(forge, number, artifact, { override, clock });
  log.info("publish finished", { outcome, head });
  if (outcome !== "published") return endRun(store, job, "superseded", `Not posted: ${outcome}.`);
  await markPublished(store, job, { head, base, policy: artifact.policy.digest }, missedThreads);
  if (run && !repeated) log.measure({ PublishedAfterMilliseconds: clock.now() - run.startedAt });
}
