import type { Artifact } from "../artifact/artifact.ts";
import { type Finding, LEFT_THE_CHANGE, type Waiver } from "../artifact/finding.ts";
import { type ForgeSyntax, renderThread } from "../render/finding.ts";
import { code, phrase } from "../render/neutralize.ts";
import { renderSummary } from "../render/summary.ts";
import { commit } from "../render/wording.ts";
import { paragraphs } from "../text/lines.ts";
import type { Conclusion } from "./conclusion.ts";
import type { Comment } from "./discussion.ts";
import type { History, OwnThread, Summary } from "./history.ts";
import { type Applied, ledgerOf, markedFinding, writeSummaryMarker } from "./ledger.ts";
import { type SummaryMarker, type ThreadMarker, writeMarker } from "./marker.ts";
import type { Reconciliation } from "./reconcile.ts";

/** GitHub's limit. GitLab's is higher, but no one reads that far. */
const MAX_COMMENT_LENGTH = 65_536;
/** Kept free in a summary, for a notice that is added later. */
const MAX_NOTICE_LENGTH = 6000;

const HOW_TO_RESUME = "The next review goes on from here: push, or comment `/riffle review`.";

/** It opens a summary's text, and stays through later reviews and notices until a check says otherwise. */
const GATE_WARNING = "**The gate is not in force.**";

export function threadBody(finding: Finding, artifact: Artifact, syntax: ForgeSyntax): string {
  const marker = writeMarker("thread", { finding: markedFinding(finding, artifact), state: "open" });
  return compose(marker, renderThread(finding, syntax));
}

/** The comment that records a thread's new state: an edit of its holder, or else an answer to it. */
export function restatedBody(
  { holder, marker: before }: OwnThread,
  marker: ThreadMarker,
  { head, text, hasLeft }: { head: string; text?: string | undefined; hasLeft?: boolean },
): string {
  const banners = {
    open: `**${before.state === "open" ? "Updated" : "Back again"}** in ${commit(head)}.`,
    fixed: hasLeft ? `**Closed:** ${LEFT_THE_CHANGE}.` : `**Fixed** in ${commit(head)}.`,
    reopened: "**Reopened** by a person, so Riffle leaves it open.",
    dismissed: `**Dismissed** by ${marker.finding.waiver?.by ? code(marker.finding.waiver.by, 100) : "a member"}.`,
    withdrawn: "**Withdrawn:** this finding was wrong.",
  };
  return compose(
    writeMarker("thread", marker),
    text ?? (holder.editable ? textOf(holder) : ""),
    banners[marker.state],
  );
}

export function summaryBody(
  { current, doubtful }: Reconciliation,
  history: History,
  applied: Applied,
  {
    override,
    check,
    syntax,
  }: { override: SummaryMarker["override"]; check: Conclusion; syntax: ForgeSyntax },
): string {
  const { change, policy, createdAt, status, findings } = current;
  const recorded = { ...current, findings: findings.filter((finding) => !doubtful.includes(finding)) };
  const marker = writeSummaryMarker({
    review: {
      head: change.head,
      base: change.base,
      policy: policy.digest,
      createdAt,
      complete: status === "complete",
      check: check.state === "running" ? undefined : check.state,
      gate: check.gate,
    },
    override,
    ledger: ledgerOf(recorded, history, applied),
  });

  const threads = new Map([
    ...[...history.threads].map(([key, { thread }]) => [key, thread.comments[0]?.url] as const),
    ...applied.posted,
  ]);
  const maxLength = MAX_COMMENT_LENGTH - MAX_NOTICE_LENGTH - marker.length;
  return compose(
    marker,
    paragraphs(
      gateWarningOf(history.summary),
      renderSummary(current, {
        threads,
        override,
        linkTo: syntax.linkTo,
        howToResume: HOW_TO_RESUME,
        withPrompt: true,
        maxLength,
      }),
    ),
  );
}

/** A notice goes above the last review, whose findings and marker stay as they are. */
export function noticeBody(notice: string, summary: Summary | undefined): string {
  const review = summary?.marker.review;
  if (!summary || !review) return compose(writeSummaryMarker({ ledger: [] }), gateWarningOf(summary), notice);
  const banner = `${notice} Below is the earlier review of ${commit(review.head)}.`;
  return compose(writeSummaryMarker(summary.marker), textOf(summary.comment), banner);
}

function gateWarningOf(summary: Summary | undefined): string {
  const [line = ""] = summary ? textOf(summary.comment).split(/\r?\n/, 1) : [];
  return line.startsWith(GATE_WARNING) ? line : "";
}

export const hasGateWarning = (summary: Summary | undefined) => gateWarningOf(summary) !== "";

/** The summary with this reason why its gate is not in force, or with none, and otherwise unchanged. */
export function gateWarningBody(summary: Summary, reason: string | undefined): string {
  const { comment } = summary;
  const [shown, wanted] = [gateWarningOf(summary), reason ? `${GATE_WARNING} ${phrase(reason, 800)}` : ""];
  if (shown === wanted) return comment.body;
  const text = textOf(comment);
  const opening = comment.body.slice(0, comment.body.length - text.length).trimEnd();
  return paragraphs(opening, wanted, text.slice(shown.length).trimStart());
}

/** The summary with a finding that has no thread marked as settled, and its text unchanged. */
export function settledSummaryBody(
  { comment, marker }: Summary,
  fingerprint: string,
  waiver: Waiver | undefined,
): string {
  const ledger = marker.ledger.map((entry) =>
    entry.fingerprint === fingerprint && !entry.waiver?.entitled
      ? { ...entry, standing: "settled" as const, waiver }
      : entry,
  );
  return comment.body.replace(/^.*/, () => writeSummaryMarker({ ...marker, ledger }));
}

export function replyBody(key: string, text: string): string {
  return compose(writeMarker("reply", { key }), text);
}

/** A comment is its marker, then a one-line banner that later edits may replace, then its text. */
function compose(marker: string, text: string, banner?: string): string {
  return `${marker}\n${banner ? `> ${banner}\n` : ""}\n${text}`.trimEnd();
}

function textOf(comment: Comment): string {
  return comment.body.replace(/^.*(\r?\n> .*)?\s*/, "");
}
