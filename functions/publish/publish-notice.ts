import { noticeBody } from "@riffle/engine/lifecycle/bodies";
import { concludeNotice } from "@riffle/engine/lifecycle/conclusion";
import { findSummary } from "@riffle/engine/lifecycle/history";
import { type Notice, renderNotice } from "@riffle/engine/render/notice";
import { FORGES } from "@riffle/platforms/descriptors";
import { lastConcluded, setCheck } from "./check.ts";
import { converge } from "./converge.ts";
import { overrideFor, type Target } from "./target.ts";

/** Under a gate a draft's skip lifts nothing: a change that was blocked stays so, and any other gets no check yet. */
async function wantsCheck(target: Target, { state, gate }: Notice & { gate: boolean }): Promise<boolean> {
  if (state !== "draft" || !gate) return true;
  const last = await lastConcluded(target, target.number);
  return last?.state === "failure" || last?.state === "running";
}

/** Says why a commit has no review: in its check, and above the summary while it is the change's head. */
export async function publishNotice(target: Target, notice: Notice & { gate: boolean }): Promise<void> {
  const { forge, number } = target;
  const { head, state, gate } = notice;
  const override = overrideFor(target, head);
  // The check comes first: it must finish even if comments are what is failing.
  const checked =
    (await wantsCheck(target, notice)) &&
    (await setCheck(target, head, concludeNotice(notice, gate, override), {
      hasLeft: state === "superseded",
    }));
  if (state === "running" || state === "superseded") return;

  const change = await forge.readChange(number);
  if (change.head !== head || change.state === "closed") return;
  // A skip that the team asked for is not worth a new comment where a check or the draft's badge explains it.
  const explained =
    state === "draft" ||
    (state === "skipped" && (change.draft || (checked && !FORGES[forge.ref.forge].checkOnlyUnderGate)));
  await converge(target, async (discussion, writer) => {
    const summary = findSummary(discussion);
    if (summary || !explained)
      await writer.ensureSummary(summary, noticeBody(renderNotice(notice, override), summary));
  });
}
