import { sendArtifact, sendPublishJob, statusJob } from "@riffle/runtime/jobs/publish-job";
import { sendReviewJob } from "@riffle/runtime/jobs/review-job";
import { MAX_ATTEMPTS, VISIBILITY_MS } from "@riffle/runtime/queue/queue";
import { advance, type ChangeRef, changeSlot } from "@riffle/runtime/records/change";
import { readMode } from "@riffle/runtime/records/mode";
import { listPending, type PendingChange, type PendingIndex } from "@riffle/runtime/records/pending";
import { readRecord, updateRecord } from "@riffle/runtime/records/record";
import { gateOf, rememberedRepository } from "@riffle/runtime/records/repositories";
import { isOpen, type OpenRun, type Run, type RunEvent, transition } from "@riffle/runtime/records/run";
import type { SweepDependencies } from "./dependencies.ts";
import { forEach } from "./each.ts";

const OVERDUE = "The review ran out of attempts: it crashed or hit its time limit each time.";

/** Resumes the runs whose wait is over or whose budget has renewed, and revives or fails those that are overdue. */
export async function tendPending(dependencies: SweepDependencies, signal?: AbortSignal): Promise<void> {
  const log = ({ change: { repository, number } }: PendingChange) =>
    dependencies.log.with({ forge: repository.forge, repositoryId: repository.id, number });
  const { changes, indexes } = await listPending(dependencies.store);
  await forEach(changes, { log, signal }, (p) => tend(dependencies, p));
  await continueIndexes(dependencies, indexes, signal);
}

async function tend(dependencies: SweepDependencies, { change, marks }: PendingChange): Promise<void> {
  const { store, clock, publishQueue } = dependencies;
  const now = clock.now();
  const { repository, number, run, runningCheck } = await readRecord(store, changeSlot(change));
  const mode = await readMode(store, repository);
  if (runningCheck && run && mode !== "on") {
    // Publish posts nothing in this mode, but any job makes it finish the check.
    await sendPublishJob(
      publishQueue,
      statusJob({ repository, number }, run, "held", `The mode is ${mode}.`),
    );
  }
  if (run?.status === "published" && run.renewsAt !== undefined) {
    if (now >= run.renewsAt && mode !== "off") await renew(dependencies, { repository, number }, run);
    return;
  }
  if (!isOpen(run)) {
    // A younger mark may belong to a run that is not yet in the record.
    for (const { key, at } of marks) if (now - at > VISIBILITY_MS) await store.delete(key);
    return;
  }
  const notBefore = run.status === "waiting" ? run.notBefore : undefined;
  if (now < (notBefore ?? run.deadline) || mode === "off") return;

  const log = dependencies.log.with({ deliveryId: run.deliveryId, repository: repository.path, number });
  // Each job is sent before the record says so: a crash between the two repeats it and loses nothing.
  let event: RunEvent;
  if (notBefore === undefined && (run.revived || run.attempts >= MAX_ATTEMPTS)) {
    const gate = await gateOf(store, repository, run);
    await sendPublishJob(
      publishQueue,
      statusJob({ repository, number }, { ...run, gate }, "failed", OVERDUE),
    );
    event = { type: "ended", status: "failed", reason: OVERDUE, gate };
    log.error("review overdue", { status: run.status, attempts: run.attempts });
    log.measure({ Failures: 1 });
  } else {
    await enqueueAgain(dependencies, { repository, number }, run);
    event = { type: "requeued", now };
    log.info("review queued again", { status: run.status });
  }
  await updateRecord(store, changeSlot(change), (record) =>
    JSON.stringify(record.run) === JSON.stringify(run) ? { ...record, run: transition(run, event) } : record,
  );
}

async function renew(
  { store, reviewQueue }: SweepDependencies,
  change: ChangeRef,
  run: Run & { status: "published" },
): Promise<void> {
  const { id, deliveryId, renewals = 0 } = run;
  await sendReviewJob(reviewQueue, {
    ...change,
    type: "review",
    cause: "renewal",
    deliveryId,
    sequence: renewals + 1,
  });
  await advance(store, { ...change, runId: id }, { type: "renewed" });
}

function enqueueAgain({ reviewQueue, publishQueue }: SweepDependencies, change: ChangeRef, run: OpenRun) {
  const job = { ...change, deliveryId: run.deliveryId };
  return run.status === "publishing"
    ? sendArtifact(publishQueue, job, run.id)
    : sendReviewJob(reviewQueue, {
        ...job,
        type: "review",
        cause: "resume",
        sequence: run.waits + run.resumes,
      });
}

/**
 * Takes each index that a rate limit held up further, with the job that follows a push to the default branch. That
 * job reads the branch's tip itself, and leaves a new mark if it does not finish.
 */
export async function continueIndexes(
  dependencies: SweepDependencies,
  indexes: PendingIndex[],
  signal?: AbortSignal,
): Promise<void> {
  const { store, clock, reviewQueue } = dependencies;
  const log = ({ repository: { forge, id } }: PendingIndex) =>
    dependencies.log.with({ forge, repositoryId: id });
  await forEach(indexes, { log, signal }, async (index) => {
    const due = index.marks.filter(({ at }) => at <= clock.now());
    const repository = due.length > 0 && (await rememberedRepository(store, index.repository));
    const deliveryId = `index-${due.at(-1)?.at}`;
    if (repository)
      await sendReviewJob(reviewQueue, { type: "default-branch-push", deliveryId, repository, head: "" });
    for (const { key } of due) await store.delete(key);
  });
}
