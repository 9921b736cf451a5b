import { allComments, type Comment } from "@riffle/engine/lifecycle/discussion";
import { readMarker } from "@riffle/engine/lifecycle/marker";
import { sendPublishJob } from "@riffle/runtime/jobs/publish-job";
import { changeSlot, withHandled } from "@riffle/runtime/records/change";
import { readRecord, updateRecord } from "@riffle/runtime/records/record";
import { type Reply, replySlot } from "@riffle/runtime/records/replies";
import { refresh } from "./refresh.ts";
import type { Turn } from "./turn.ts";

export function replyKeys(comments: readonly Comment[]): string[] {
  return comments.flatMap((comment) => readMarker("reply", comment)?.key ?? []);
}

function post({ dependencies, job: { deliveryId, repository, number, commentId }, key }: Turn) {
  const job = { type: "reply", deliveryId, repository, number, commentId, replyId: key } as const;
  return sendPublishJob(dependencies.publishQueue, job);
}

/**
 * Acts and replies once. The reply on the forge proves it even when the bucket is lost, and the stored one
 * while it is still in the queue. `act` is repeated only if the job died before its reply was stored.
 */
export async function once(turn: Turn, act: () => Promise<Reply | undefined>): Promise<void> {
  const { dependencies, job, discussion, key } = turn;
  const { store } = dependencies;
  const slot = replySlot({ ...job, replyId: key });
  let [{ handled }, stored] = await Promise.all([
    readRecord(store, changeSlot(job)),
    readRecord(store, slot),
  ]);
  if (handled.includes(key)) return;

  if (!replyKeys(allComments(discussion)).includes(key)) {
    const reply = stored.body === undefined && (await act());
    if (reply) stored = await updateRecord(store, slot, (record) => ({ ...record, ...reply }));
    if (stored.body !== undefined) await post(turn);
  }
  // The reply settles the thread, so the summary and the check are refreshed only after it is queued.
  if (stored.settle) await refresh(turn);
  await updateRecord(store, changeSlot(job), (record) => withHandled(record, key));
}
