import { isDeepStrictEqual } from "node:util";
import { gateWarningBody } from "@riffle/engine/lifecycle/bodies";
import { type Conclusion, concludeNotice, worstOf } from "@riffle/engine/lifecycle/conclusion";
import { findSummary } from "@riffle/engine/lifecycle/history";
import { FORGES } from "@riffle/platforms/descriptors";
import type { Enforcement, ForgeChange } from "@riffle/platforms/forge";
import { type ChangeRecord, changeSlot } from "@riffle/runtime/records/change";
import { readRecord, updateRecord } from "@riffle/runtime/records/record";
import { REASONS } from "@riffle/runtime/records/run";
import { converge } from "./converge.ts";
import { overrideFor, type Target } from "./target.ts";

type Concluded = NonNullable<ChangeRecord["check"]>;

/** What a change last concluded: by its record, or by its summary where the record is lost or there is no store. */
export async function lastConcluded(
  { forge, store }: Target,
  number: number,
): Promise<Concluded | undefined> {
  const record = store && (await readRecord(store, changeSlot({ repository: forge.ref, number })));
  if (record?.check) return record.check;
  const { head, check, gate = false } = findSummary(await forge.readDiscussion(number))?.marker.review ?? {};
  return head && check ? { head, state: check, title: "See its summary", gate } : undefined;
}

/** Under a gate, a change that has not concluded on the commit blocks it too. A draft cannot be merged as it is. */
async function conclusionsOf(
  target: Target,
  own: Conclusion[],
  others: readonly ForgeChange[],
  head: string,
): Promise<Conclusion[]> {
  const { change: noun, numberSign } = FORGES[target.forge.ref.forge].words;
  const lasts = await Promise.all(others.map(({ number }) => lastConcluded(target, number)));
  const gate = [...own, ...lasts].some((conclusion) => conclusion?.gate);
  const theirs = others.flatMap(({ number, draft }, index): Conclusion[] => {
    const [last, name] = [lasts[index], `${numberSign}${number}`];
    const summary = `This is the result of ${noun} ${name}, which has the same commit.`;
    if (last?.head === head) return [{ ...last, title: `${last.title} (${name})`, summary }];
    return gate && !draft ? [{ state: "failure", title: `Not reviewed yet (${name})`, summary, gate }] : [];
  });
  return [...own, ...theirs];
}

async function note(
  { forge, store, number }: Target,
  change: (record: ChangeRecord) => Partial<ChangeRecord>,
) {
  if (!store) return;
  await updateRecord(store, changeSlot({ repository: forge.ref, number }), (record) => {
    const next = { ...record, ...change(record) };
    return isDeepStrictEqual(next, record) ? record : next;
  });
}

/**
 * Sets the worst conclusion of the open changes at a commit. Another change's job may conclude in the meantime,
 * so whoever writes reads again, and the last to write has seen them all.
 */
async function setWorst(
  target: Target,
  head: string,
  own: Conclusion[],
  others: ForgeChange[],
  alone?: Conclusion,
): Promise<Enforcement> {
  let written: Conclusion | undefined;
  let enforcement: Enforcement = { inForce: true };
  for (;;) {
    const worst = worstOf(await conclusionsOf(target, own, others, head)) ?? alone;
    if (!worst || worst.state === written?.state) return enforcement;
    written = worst;
    const number = own.length > 0 ? target.number : (others[0]?.number ?? target.number);
    enforcement = await target.forge.setCheck({ ...worst, head, number });
  }
}

async function othersAt({ forge, number }: Target, head: string): Promise<ForgeChange[]> {
  return (await forge.listChangesAt(head)).filter((other) => other.number !== number);
}

/** Why a gate that the team has set would not stop the merge. */
export function whyUnenforced({ gate }: { gate: boolean }, enforcement: Enforcement): string | undefined {
  return gate && !enforcement.inForce ? enforcement.reason : undefined;
}

/** Has the summary, if there is one, say why the gate is not in force. With no reason, it no longer says so. */
export function warnOfGate(target: Target, reason: string | undefined): Promise<void> {
  return converge(target, async (discussion, writer) => {
    const summary = findSummary(discussion);
    if (summary && gateWarningBody(summary, reason) !== summary.comment.body)
      await writer.ensureSummary(summary, gateWarningBody(summary, reason));
  });
}

/** A status belongs to one pipeline, so a later pipeline of the same commit would pass without it. */
export async function repeatCheck(target: Target): Promise<void> {
  const last = await lastConcluded(target, target.number);
  if (!last?.gate) return;
  const { head, state } = await target.forge.readChange(target.number);
  if (head !== last.head || state === "closed") return;
  const enforcement = await setWorst(target, head, [{ ...last, summary: "" }], await othersAt(target, head));
  if (last.state !== "running") await warnOfGate(target, whyUnenforced(last, enforcement));
}

/** Works a commit's check out again, after a change has left or rejoined those that share it. */
export async function recountCheck(target: Target, head: string): Promise<void> {
  const changes = await target.forge.listChangesAt(head);
  if (changes.some(({ number }) => number !== target.number)) await setWorst(target, head, [], changes);
}

/**
 * Every check of a change is set here, and resolves to whether it is in force. With `hasLeft` the change is closed
 * or has another head, so its conclusion counts only if no other change has the commit.
 */
export async function setCheck(
  target: Target,
  head: string,
  conclusion: Conclusion,
  { hasLeft = false } = {},
): Promise<Enforcement> {
  const { record } = target;
  const { state, title, gate } = conclusion;
  if (!hasLeft) {
    if (record?.runningCheck && record.runningCheck.head !== head)
      await finishRunningCheck(target, "superseded", REASONS.newerCommit);
    else if (record?.check?.state === "failure" && record.check.head !== head)
      await recountCheck(target, record.check.head);
    // A check that runs is on record, so that it can be finished whatever becomes of its review.
    await note(target, ({ runningCheck }) => ({
      check: { head, state, title, gate },
      runningCheck: state === "running" ? { head, gate } : runningCheck,
    }));
  }
  const holdsAnyway = !hasLeft && (state === "failure" || state === "running");
  const others = holdsAnyway ? [] : await othersAt(target, head);
  // Where each change has a status of its own, the others' jobs will not finish this one's. It must not pass them.
  if (hasLeft && others.length > 0 && gate && record?.runningCheck?.head === head)
    await target.forge.setCheck({ ...conclusion, state: "failure", head, number: target.number });
  const enforcement = await setWorst(target, head, hasLeft ? [] : [conclusion], others, conclusion);
  if (state !== "running")
    await note(target, ({ runningCheck, check }) =>
      runningCheck?.head === head
        ? { runningCheck: undefined, check: check?.head === head ? { head, state, title, gate } : check }
        : {},
    );
  return enforcement;
}

export async function finishRunningCheck(
  target: Target,
  state: "held" | "superseded",
  reason: string,
): Promise<void> {
  if (!target.record?.runningCheck) return;
  const { head, gate } = target.record.runningCheck;
  const conclusion = concludeNotice({ head, state, reason }, gate, overrideFor(target, head));
  await setCheck(target, head, conclusion, { hasLeft: state === "superseded" });
}
