import { errorsIn } from "@riffle/engine/artifact/rules";
import { phrase } from "@riffle/engine/render/neutralize";
import { WHO_MAY_WAIVE } from "@riffle/engine/render/summary";
import { commit } from "@riffle/engine/render/wording";
import { clip } from "@riffle/engine/text/lines";
import { MINUTE } from "@riffle/runtime/clock";
import { changeSlot } from "@riffle/runtime/records/change";
import { readRecord, updateRecord } from "@riffle/runtime/records/record";
import type { Reply } from "@riffle/runtime/records/replies";
import { transition } from "@riffle/runtime/records/run";
import { authorKind } from "../skip.ts";
import { forward, refresh } from "./refresh.ts";
import { readPolicy, type Turn } from "./turn.ts";

const CLOSED: Reply = { body: "This change is closed, so it is not reviewed." };
const OVERTAKEN: Reply = { body: "This arrived after a later command, which stands." };
const MAX_REASON_LENGTH = 300;
const MAX_FOCUSES = 10;

/** A comment names no commit, and a push may slip in behind it. It vouches only for a head known before it. */
async function isHeadUnseen({ dependencies, job, attempt, change, comment }: Turn): Promise<boolean> {
  const { run, approvedHead } = await readRecord(dependencies.store, changeSlot(job));
  if (!run || approvedHead === change.head) return false;
  // A late redelivery is dated by the comment, with room for the forge's clock.
  const writtenAt = job.edited
    ? attempt.sentAt
    : Math.min(attempt.sentAt, Date.parse(comment.createdAt) + MINUTE);
  return run.head !== change.head || run.startedAt > writtenAt;
}

/** The forwarded job puts the head on record even if its webhook was lost, so that asking again works. */
async function askAgain(turn: Turn, command: string): Promise<Reply> {
  await forward(turn, "sweep");
  const head = commit(turn.change.head);
  return {
    body: `${head} may have arrived after your comment. Look at it, then comment \`${command}\` again.`,
  };
}

export async function requestReview(
  turn: Turn,
  cause: "review" | "full-review",
  words?: string,
): Promise<Reply> {
  const { dependencies, job, forge, change } = turn;
  if (change.state === "closed") return CLOSED;
  if ((await isHeadUnseen(turn)) && (await authorKind(forge, change)) === "outsider")
    return askAgain(turn, `/riffle ${cause.replace("-", " ")}`);
  const focus = words && (await readPolicy(turn)).mask(words);
  // No job carries a comment's text, so it waits in the record.
  if (focus)
    await updateRecord(dependencies.store, changeSlot(job), (record) => ({
      ...record,
      focuses: [...(record.focuses ?? []), { deliveryId: job.deliveryId, focus }].slice(-MAX_FOCUSES),
    }));
  await forward(turn, cause);
  const reviewing = `Reviewing ${commit(change.head)}${cause === "review" ? "" : " afresh"}`;
  return { body: focus ? `${reviewing}, with this focus: ${phrase(focus)}` : `${reviewing}.` };
}

/** Resolves to false if a later command has said the opposite, as when this one's webhook was lost. */
async function setPaused({ dependencies, job, attempt, comment }: Turn, paused: boolean): Promise<boolean> {
  const steeredAt = job.edited ? attempt.sentAt : Date.parse(comment.createdAt);
  const after = await updateRecord(dependencies.store, changeSlot(job), (record) => {
    if (steeredAt < (record.steeredAt ?? 0)) return record;
    const run = paused && record.run ? transition(record.run, { type: "paused" }) : record.run;
    return { ...record, paused, steeredAt, run };
  });
  return after.paused === paused;
}

export async function pause(turn: Turn): Promise<Reply> {
  if (!(await setPaused(turn, true))) return OVERTAKEN;
  return {
    body: "Reviews of this change are paused until `/riffle resume`. `/riffle review` still runs one.",
  };
}

export async function resume(turn: Turn): Promise<Reply> {
  if (!(await setPaused(turn, false))) return OVERTAKEN;
  await forward(turn, "resume");
  return { body: "Reviews of this change are resumed." };
}

export async function override(turn: Turn, why: string): Promise<Reply> {
  const { dependencies, job, forge, change, comment } = turn;
  if (change.state === "closed") return CLOSED;
  const { policy, mask } = await readPolicy(turn);
  // A policy with errors fails the check too.
  if (!policy.config.gate.failOn && errorsIn(policy.problems).length === 0) {
    const { run } = await readRecord(dependencies.store, changeSlot(job));
    if (!run?.gate) return { body: "There is no gate to override: `gate.failOn` is not set." };
  }
  if ((await forge.roleOf(comment.author)) !== "maintainer")
    return { body: `Only a maintainer can override the gate. ${WHO_MAY_WAIVE}` };
  if (await isHeadUnseen(turn)) return askAgain(turn, "/riffle override <why>");
  const gateOverride = {
    head: change.head,
    by: comment.author.login,
    reason: clip(mask(why), MAX_REASON_LENGTH),
  };
  await updateRecord(dependencies.store, changeSlot(job), (record) => ({ ...record, gateOverride }));
  await refresh(turn);
  return {
    body: `The gate is lifted for ${commit(change.head)}, and the summary records why. A new commit is gated again.`,
  };
}
