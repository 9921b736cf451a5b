import type { Artifact } from "@riffle/engine/artifact/artifact";
import { PermanentError } from "@riffle/engine/errors";
import { isGated } from "@riffle/engine/gate/gate";
import type { Attempt } from "@riffle/runtime/jobs/handler";
import type { ArtifactJob } from "@riffle/runtime/jobs/publish-job";
import { readArtifact } from "@riffle/runtime/records/artifacts";
import { advance } from "@riffle/runtime/records/change";
import { REASONS } from "@riffle/runtime/records/run";
import { publishNotice } from "./publish-notice.ts";
import { publishReview } from "./publish-review.ts";
import type { JobTarget } from "./target.ts";

export async function runArtifactJob(job: ArtifactJob, target: JobTarget, attempt: Attempt): Promise<void> {
  const { store, record } = target;
  const awaited = record.run?.id === job.runId && record.run.status !== "published" ? record.run : undefined;
  try {
    const artifact = await readArtifact(store, job);
    if (artifact) return await publish(job, artifact, target, attempt);
    if (awaited) throw new PermanentError("The stored review is gone from the bucket.");
    attempt.log.warn("artifact no longer stored", { runId: job.runId });
  } catch (error) {
    const permanent = error instanceof PermanentError;
    if (!awaited || !(permanent || attempt.last)) throw error;
    const reason = `The review could not be posted. ${permanent ? error.message : "The forge kept failing."}`;
    const { head, gate } = awaited;
    // If even the notice fails, the run stays open and the message becomes a dead letter that can be replayed.
    await publishNotice(target, { head, gate, state: "failed", reason });
    await advance(store, job, { type: "ended", status: "failed", reason });
    if (attempt.last) throw error;
    attempt.log.error("review not posted", { reason });
    attempt.log.measure({ Failures: 1 });
  }
}

async function publish(job: ArtifactJob, artifact: Artifact, target: JobTarget, { log }: Attempt) {
  const { store, clock, record } = target;
  const { run } = record;
  const { head } = artifact.change;
  if (run && run.id !== job.runId) {
    if (run.head !== head) await publishReview(target, artifact, { isReplaced: true });
    return log.info("review not posted", { reason: "A later run took its place." });
  }
  const repeated = run?.status === "published";
  if (record.paused && !run?.requested && !repeated) {
    await publishNotice(target, {
      head,
      gate: run?.gate ?? isGated(artifact.policy),
      state: "held",
      reason: REASONS.paused,
    });
    return advance(store, job, { type: "ended", status: "skipped", reason: REASONS.paused });
  }

  const { outcome, missedThreads } = await publishReview(target, artifact);
  log.info("publish finished", { outcome, head });
  if (outcome !== "published")
    return advance(store, job, { type: "ended", status: "superseded", reason: `Not posted: ${outcome}.` });
  await advance(store, job, { type: "published", again: missedThreads });
  if (run && !repeated) log.measure({ PublishedAfterMilliseconds: clock.now() - run.startedAt });
}
