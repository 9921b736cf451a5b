import { allComments, type Comment } from "@riffle/engine/lifecycle/discussion";
import { ownThread } from "@riffle/engine/lifecycle/history";
import { whyCommentIsIdle } from "@riffle/platforms/delivery";
import type { ForgeChange, ForgeReader } from "@riffle/platforms/forge";
import { sendReviewJob } from "@riffle/runtime/jobs/review-job";
import { changeSlot } from "@riffle/runtime/records/change";
import { readRecord, updateRecord } from "@riffle/runtime/records/record";
import type { SweepDependencies } from "./dependencies.ts";

/**
 * Enqueues the new commands and replies of a change, in case their webhooks were lost. The review function knows
 * which of them it has dealt with.
 */
export async function enqueueUnheard(
  { store, reviewQueue }: SweepDependencies,
  forge: ForgeReader,
  { number, updatedAt }: ForgeChange,
  after: Date,
): Promise<void> {
  const repository = forge.ref;
  const slot = changeSlot({ repository, number });
  const { heardUntil = 0 } = await readRecord(store, slot);
  if (Date.parse(updatedAt) <= heardUntil) return;

  const discussion = await forge.readDiscussion(number);
  const answers = new Set(discussion.threads.filter(ownThread).flatMap((thread) => thread.comments));
  const writtenAt = ({ createdAt }: Comment) => Date.parse(createdAt);
  const unheard = allComments(discussion)
    .filter((comment) => writtenAt(comment) >= Math.max(heardUntil, after.getTime()))
    .filter((comment) => {
      const { body, author } = comment;
      return !whyCommentIsIdle({
        body,
        byBot: author.isBot,
        inThread: answers.has(comment),
        editedFrom: undefined,
      });
    })
    .sort((a, b) => writtenAt(a) - writtenAt(b));
  for (const { id } of unheard) {
    const job = { deliveryId: `sweep-${id}`, repository, number, commentId: id, edited: false };
    await sendReviewJob(reviewQueue, { ...job, type: "comment" });
  }
  await updateRecord(store, slot, (record) => ({ ...record, heardUntil: Date.parse(updatedAt) }));
}
