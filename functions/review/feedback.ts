import { messageOf } from "@riffle/engine/errors";
import type { Account } from "@riffle/engine/lifecycle/discussion";
import { type History, readHistory, type TrackedThread } from "@riffle/engine/lifecycle/history";
import { isFromRiffle } from "@riffle/engine/lifecycle/marker";
import { newFeedback, withFeedback } from "@riffle/engine/policy/feedback";
import type { MemoryEntry } from "@riffle/engine/policy/memory";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import type { ForgeChange, ForgeReader } from "@riffle/platforms/forge";
import type { Clock } from "@riffle/runtime/clock";
import { feedbackSlot, type ThreadFeedback } from "@riffle/runtime/records/feedback";
import { updateMemory } from "@riffle/runtime/records/memory";
import { updateRecord } from "@riffle/runtime/records/record";
import type { Store } from "@riffle/runtime/store/store";
import type { Log } from "@riffle/runtime/telemetry/log";

interface Counting {
  store: Store;
  forge: ForgeReader;
  change: ForgeChange;
  clock: Clock;
  log: Log;
}

function stateOf({ marker: { state }, standing }: TrackedThread): ThreadFeedback["state"] {
  if (state === "dismissed" || state === "withdrawn") return state;
  return standing === "settled" ? "resolved" : standing;
}

/** A member's thumbs-down, with what they wrote in the thread. A fix or a dismissal says more than a thumb. */
async function voteAgainst(
  { forge, change, clock }: Counting,
  tracked: TrackedThread,
  voters: readonly Account[],
): Promise<MemoryEntry[]> {
  if (!["open", "resolved"].includes(stateOf(tracked))) return [];
  const { comments } = tracked.thread;
  for (const voter of voters) {
    if ((await forge.roleOf(voter)) === "outsider" || (await forge.isBot(voter))) continue;
    const words = comments.filter((comment) => comment.author.id === voter.id && !isFromRiffle(comment));
    const content = createRedactor().mask(words.map(({ body }) => body).join("\n"));
    const said = { content, author: voter.login, now: new Date(clock.now()), url: comments[0]?.url };
    return newFeedback(tracked.marker.finding, { signal: "thumbs-down", sourcePR: change.number }, said);
  }
  return [];
}

/** No webhook announces a reaction, so they are counted in passing. A failure here never costs a review. */
export async function countFeedback(counting: Counting, known?: History): Promise<void> {
  const { store, forge, change, log } = counting;
  const { number, author } = change;
  try {
    const history =
      known ?? (await readHistory(await forge.readDiscussion(number), { author, roleOf: forge.roleOf }));
    const threads: ThreadFeedback[] = [];
    const votes: MemoryEntry[] = [];
    for (const [fingerprint, tracked] of history.threads) {
      const { downBy, ...thumbs } = await forge.readReactions(
        number,
        tracked.thread.comments[0] ?? tracked.holder,
      );
      votes.push(...(await voteAgainst(counting, tracked, downBy)));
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
    await updateMemory(store, forge.ref, (entries) => withFeedback(entries, votes, number));
  } catch (error) {
    log.warn("feedback not counted", { error: createRedactor().mask(messageOf(error)) });
  }
}
