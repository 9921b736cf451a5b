import { type Override, overrideRecord } from "./headline.ts";
import { phrase } from "./neutralize.ts";
import { commit } from "./wording.ts";

export const NOTICE_TITLE = {
  running: "Reviewing",
  waiting: "Review waiting",
  held: "Review on hold",
  skipped: "Review skipped",
  draft: "Review skipped",
  superseded: "Not reviewed: a newer commit took its place",
  failed: "Review failed",
  "merge-queue": "Reviewed before it entered the merge queue",
};

/** Why a commit has no review, or none yet. */
export interface Notice {
  head: string;
  state: keyof typeof NOTICE_TITLE;
  /** Plain text: why, and what to do next. */
  reason: string;
}

/** One line. */
export function renderNotice({ head, state, reason }: Notice, override?: Override): string {
  return [
    `**Riffle: ${NOTICE_TITLE[state]}** (${commit(head)}).`,
    phrase(reason, 500),
    state === "failed" && "Comment `/riffle review` to try again.",
    override && overrideRecord(override),
  ]
    .filter(Boolean)
    .join(" ");
}
