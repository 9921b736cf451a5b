import { sendPublishJob } from "@riffle/runtime/jobs/publish-job";
import { sendReviewJob } from "@riffle/runtime/jobs/review-job";
import { MAX_ATTEMPTS, VISIBILITY_MS } from "@riffle/runtime/queue/queue";
import { type ChangeRef, changeSlot, isOver, type Run } from "@riffle/runtime/records/change";
import { readMode } from "@riffle/runtime/records/mode";
import { listPending, type PendingChange } from "@riffle/runtime/records/pending";
import { readRecord, updateRecord } from "@riffle/runtime/records/record";
import { gateOf } from "@riffle/runtime/records/repositories";
import { deadlineFrom, HOW_TO_RETRY, statusJob } from "@riffle/runtime/records/run";
import type { SweepDependencies } from "./dependencies.ts";
import { forEach } from "./each.ts";

const OVERDUE = `The review ran out of attempts: it crashed or hit its time limit each time. ${HOW_TO_RETRY}`;

/** Resumes the runs whose wait is over, and revives or fails those that are overdue. */
export async function tendPending(dependencies: SweepDependencies, signal?: AbortSignal): Promise<void> {
  const log = ({ change: { repository, number } }: PendingChange) =>
    dependencies.log.with({ forge: repository.forge, repositoryId: repository.id, number });
  await forEach(await listPending(dependencies.store), { log, signal }, (p) => tend(dependencies, p));
}

async function tend(dependencies: SweepDependencies, { change, marks }: PendingChange): Promise<void> {
  const { store, clock, publishQueue } = dependencies;
  const now = clock.now();
  const { repository, number, run } = await readRecord(store, changeSlot(change));
  if (!run || isOver(run)) {
    // A younger mark may belong to a run that is not yet in the record.
    for (const { key, at } of marks) if (now - at > VISIBILITY_MS) await store.delete(key);
    return;
  }
  if (now < (run.notBefore ?? run.deadline ?? 0) || (await readMode(store, repository)) === "off") return;

  const log = dependencies.log.with({ deliveryId: run.deliveryId, repository: repository.path, number });
  // Each job is sent before the record says so: a crash between the two repeats it and loses nothing.
  let next: Run;
  if (run.notBefore === undefined && (run.revived || run.attempts >= MAX_ATTEMPTS)) {
    const gate = await gateOf(store, repository, run);
    await sendPublishJob(
      publishQueue,
      statusJob({ repository, number }, { ...run, gate }, "failed", OVERDUE),
    );
    next = { ...run, status: "failed", reason: OVERDUE };
    log.error("review overdue", { status: run.status, attempts: run.attempts });
    log.measure({ Failures: 1 });
  } else {
    await enqueueAgain(dependencies, { repository, number }, run);
    next = {
      ...run,
      notBefore: undefined,
      deadline: deadlineFrom(now),
      revived: run.notBefore === undefined,
    };
    log.info("review queued again", { status: run.status });
  }
  await updateRecord(store, changeSlot(change), (record) =>
    JSON.stringify(record.run) === JSON.stringify(run) ? { ...record, run: next } : record,
  );
}

function enqueueAgain({ reviewQueue, publishQueue }: SweepDependencies, change: ChangeRef, run: Run) {
  const job = { ...change, deliveryId: run.deliveryId };
  return run.status === "publishing"
    ? sendPublishJob(publishQueue, { ...job, type: "artifact", runId: run.id })
    : sendReviewJob(reviewQueue, {
        ...job,
        type: "review",
        cause: "resume",
        sequence: run.waits + run.resumes,
      });
}
