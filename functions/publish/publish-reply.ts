import { replyBody, settledSummaryBody } from "@riffle/engine/lifecycle/bodies";
import { allComments, type Discussion } from "@riffle/engine/lifecycle/discussion";
import { findSummary, ownThread } from "@riffle/engine/lifecycle/history";
import { readMarker } from "@riffle/engine/lifecycle/marker";
import type { Reply } from "@riffle/runtime/records/replies";
import { converge } from "./converge.ts";
import type { Target } from "./target.ts";
import type { Writer } from "./writer.ts";

interface AddressedReply extends Reply {
  /** A key is posted once. */
  key: string;
  /** The comment that is answered. */
  commentId: string;
}

export function publishReply(
  target: Target,
  { key, commentId, body, settle }: AddressedReply,
): Promise<void> {
  return converge(target, async (discussion, writer) => {
    if (allComments(discussion).some((comment) => readMarker("reply", comment)?.key === key)) return;
    // The reply is the last write, so that its presence proves the others.
    if (settle) await settleFinding(discussion, writer, settle);
    const thread = discussion.threads.find(({ comments }) => comments.some(({ id }) => id === commentId));
    await writer.post(replyBody(key, body), thread);
  });
}

async function settleFinding(discussion: Discussion, writer: Writer, settle: NonNullable<Reply["settle"]>) {
  const own = discussion.threads
    .map(ownThread)
    .find((candidate) => candidate?.marker.finding.fingerprint === settle.fingerprint);
  if (own) {
    const { finding, state } = own.marker;
    const waiver = finding.waiver?.entitled ? finding.waiver : settle.waiver;
    if (state !== settle.as || waiver?.by !== finding.waiver?.by)
      await writer.restate(
        own,
        { finding: { ...finding, waiver }, state: settle.as },
        { head: finding.commit },
      );
    if (!own.thread.resolved && !settle.stillBlocks) await writer.setResolved(own.thread, true);
    return;
  }
  const summary = findSummary(discussion);
  if (summary)
    await writer.ensureSummary(summary, settledSummaryBody(summary, settle.fingerprint, settle.waiver));
}
