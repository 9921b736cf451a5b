import { messageOf } from "@riffle/engine/errors";
import { type History, readHistory, type TrackedThread } from "@riffle/engine/lifecycle/history";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import type { ForgeChange, ForgeReader } from "@riffle/platforms/forge";
import { feedbackSlot, type ThreadFeedback } from "@riffle/runtime/records/feedback";
import { updateRecord } from "@riffle/runtime/records/record";
import type { Store } from "@riffle/runtime/store/store";
import type { Log } from "@riffle/runtime/telemetry/log";

function stateOf({ marker: { state }, standing }: TrackedThread): ThreadFeedback["state"] {
  if (state === "dismissed" || state === "withdrawn") return state;
  return standing === "settled" ? "resolved" : standing;
}

/** No webhook announces a reaction, so they are counted in passing. A failure here never costs a review. */
export async function countFeedback(
  { store, forge, change, log }: { store: Store; forge: ForgeReader; change: ForgeChange; log: Log },
  known?: History,
): Promise<void> {
  const { number, author } = change;
  try {
    const history =
      known ?? (await readHistory(await forge.readDiscussion(number), { author, roleOf: forge.roleOf }));
    const threads: ThreadFeedback[] = [];
    for (const [fingerprint, tracked] of history.threads) {
      const thumbs = await forge.readReactions(number, tracked.thread.comments[0] ?? tracked.holder);
      threads.push({
        fingerprint,
        category: tracked.marker.finding.category,
        state: stateOf(tracked),
        ...thumbs,
      });
    }
    if (threads.length === 0) return;
    await updateRecord(store, feedbackSlot({ repository: forge.ref, number }), (record) => ({
      ...record,
      threads,
    }));
  } catch (error) {
    log.warn("feedback not counted", { error: createRedactor().mask(messageOf(error)) });
  }
}
