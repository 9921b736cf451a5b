import { noticeBody } from "@riffle/engine/lifecycle/bodies";
import { concludeNotice } from "@riffle/engine/lifecycle/conclusion";
import { findSummary } from "@riffle/engine/lifecycle/history";
import type { Override } from "@riffle/engine/render/headline";
import { type Notice, renderNotice } from "@riffle/engine/render/notice";
import { converge, type Target } from "./converge.ts";
import { ensureCheck } from "./writer.ts";

/** Says why a commit has no review: in its check, and above the summary while it is the change's head. */
export async function publishNotice(
  target: Target,
  notice: Notice & { gate: boolean },
  override?: Override,
): Promise<void> {
  const { forge, number } = target;
  const { head, state, gate } = notice;
  // The check comes first: it must finish even if comments are what is failing.
  const checked = await ensureCheck(forge, { ...concludeNotice(notice, gate, override), head, number });
  if (state === "running" || state === "superseded") return;

  const change = await forge.readChange(number);
  if (change.head !== head || change.state === "closed") return;
  // A skip that the team asked for is not worth a new comment where a check or the draft's badge explains it.
  const explained = state === "skipped" && (change.draft || (checked && forge.ref.forge === "github"));
  await converge(target, async (discussion, writer) => {
    const summary = findSummary(discussion);
    if (summary || !explained)
      await writer.ensureSummary(summary, noticeBody(renderNotice(notice, override), summary));
  });
}
