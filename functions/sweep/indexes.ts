import { sendReviewJob } from "@riffle/runtime/jobs/review-job";
import type { PendingIndex } from "@riffle/runtime/records/pending";
import { rememberedRepository } from "@riffle/runtime/records/repositories";
import type { SweepDependencies } from "./dependencies.ts";
import { forEach } from "./each.ts";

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
