import { allComments, type Comment, type Discussion } from "./discussion.ts";
import { findSummary, ownSummaries, ownThread } from "./history.ts";
import { readMarker } from "./marker.ts";

/** Riffle's own later copies, as a write that landed late or two publishes at once leave behind. */
export function duplicatesIn(discussion: Discussion): Comment[] {
  const kept = findSummary(discussion)?.comment;
  const summaries = ownSummaries(discussion).map(({ comment }) => comment);

  // A copy that someone has answered or resolved holds their words or their decision, and stays.
  const threads = later(
    discussion.threads.flatMap((thread) => ownThread(thread) ?? []),
    ({ marker }) => marker.finding.fingerprint,
  ).filter(({ thread }) => thread.comments.length === 1 && (!thread.resolved || thread.resolvedByPush));

  const replies = later(allComments(discussion), (comment) => readMarker("reply", comment)?.key);
  return [
    ...summaries.filter((comment) => comment !== kept),
    ...threads.map(({ holder }) => holder),
    ...replies,
  ].filter(({ editable }) => editable);
}

/** The items whose key an earlier item already has. */
function later<Item>(items: Item[], keyOf: (item: Item) => string | undefined): Item[] {
  const seen = new Set<string>();
  return items.filter((item) => {
    const key = keyOf(item);
    if (key === undefined) return false;
    const isRepeat = seen.has(key);
    seen.add(key);
    return isRepeat;
  });
}
