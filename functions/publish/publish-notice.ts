import { hasGateWarning, noticeBody } from "@riffle/engine/lifecycle/bodies";
import { concludeNotice } from "@riffle/engine/lifecycle/conclusion";
import { findSummary } from "@riffle/engine/lifecycle/history";
import { type Notice, renderNotice } from "@riffle/engine/render/notice";
import { FORGES } from "@riffle/platforms/descriptors";
import type { Enforcement } from "@riffle/platforms/forge";
import { lastConcluded, setCheck, warnOfGate, whyUnenforced } from "./check.ts";
import { converge } from "./converge.ts";
import { overrideFor, type Target } from "./target.ts";

const CHECK_NOT_SET = "Riffle could not set its check. If this stays, see its log, and run a new review.";

/** Under a gate a draft's skip lifts nothing: a change that was blocked stays so, and any other gets no check yet. */
async function wantsCheck(target: Target, { state, gate }: Notice & { gate: boolean }): Promise<boolean> {
  if (state !== "draft" || !gate) return true;
  const last = await lastConcluded(target, target.number);
  return last?.state === "failure" || last?.state === "running";
}

/** Says why a commit has no review: in its check, and above the summary while it is the change's head. */
export async function publishNotice(target: Target, notice: Notice & { gate: boolean }): Promise<void> {
  const { head, state, gate } = notice;
  const conclusion = concludeNotice(notice, gate, overrideFor(target, head));
  let enforcement: Enforcement | undefined;
  // The check comes first, so that it finishes even if comments are failing. Its own failure costs no comment.
  try {
    if (await wantsCheck(target, notice))
      enforcement = await setCheck(target, head, conclusion, { hasLeft: state === "superseded" });
  } catch (error) {
    enforcement = { inForce: false, reason: CHECK_NOT_SET };
    throw error;
  } finally {
    if (state !== "running" && state !== "superseded") await showNotice(target, notice, enforcement);
  }
}

async function showNotice(target: Target, notice: Notice & { gate: boolean }, enforcement?: Enforcement) {
  const { forge, number } = target;
  const { head, state } = notice;
  const change = await forge.readChange(number);
  if (change.head !== head || change.state === "closed") return;
  // A skip that the team asked for is not worth a new comment where a check or the draft's badge explains it.
  const isChecked = enforcement?.inForce && !FORGES[forge.ref.forge].checkOnlyUnderGate;
  const explained = state === "draft" || (state === "skipped" && (change.draft || isChecked));
  const wasWarned = await converge(target, async (discussion, writer) => {
    const summary = findSummary(discussion);
    const text = renderNotice(notice, overrideFor(target, head));
    if (summary || !explained) await writer.ensureSummary(summary, noticeBody(text, summary));
    return hasGateWarning(summary);
  });
  const reason = enforcement && whyUnenforced(notice, enforcement);
  if (reason || (enforcement && wasWarned)) await warnOfGate(target, reason);
}
