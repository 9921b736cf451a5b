import { diffLines } from "../change/hunks.ts";
import type { Thread } from "../lifecycle/discussion.ts";
import { isFromRiffle } from "../lifecycle/marker.ts";
import type { Rejection } from "../policy/feedback.ts";
import { clipAtWord } from "../policy/fit.ts";
import type { Redactor } from "../redaction/redactor.ts";
import { clip, splitLines } from "../text/lines.ts";

/** A thread that a rule can cite. */
export interface Lesson {
  /** `edit`: a member's comment that led to one. `rejection`: a finding of Riffle's that the team turned down. */
  kind: "edit" | "rejection";
  change: number | string | undefined;
  /** For a dismissal that no comment made, its id in memory. */
  url: string;
  path: string;
  /** Masked, and ready for a model. */
  text: string;
}

/** A comment's advice is often followed a line or two from where it stands. */
const LINES_AROUND = 3;
const MAX_COMMENTS = 5;
const MAX_COMMENT_LENGTH = 700;
const MAX_EDIT_LENGTH = 900;

/** The edit at the thread's line, between the file as it was commented on and as it was merged. */
export function editAt({ place, origin }: Thread, before: string, after: string): string {
  // A comment on a whole file, or on removed code, has no line in either.
  const line = place?.side === "new" ? origin?.line : undefined;
  const rows = diffLines(splitLines(before), splitLines(after)).flatMap(({ lines }) => {
    const near = lines.filter(
      ({ oldLine }) => line === undefined || Math.abs(oldLine - line) <= LINES_AROUND,
    );
    return near.some(({ kind }) => kind !== "context") ? near : [];
  });
  const signs = { added: "+", removed: "-", context: " " };
  return rows.map(({ kind, text }) => signs[kind] + text).join("\n");
}

/** `thread` holds only the comments that count. */
export function talkIn({ comments }: Thread, { mask }: Redactor): string {
  return comments
    .filter((comment) => !isFromRiffle(comment))
    .slice(0, MAX_COMMENTS)
    .map(({ author, body }) => `${author.login}: ${clipAtWord(mask(body).trim(), MAX_COMMENT_LENGTH)}`)
    .join("\n");
}

export function editText(talk: string, edit: string): string {
  return `${talk}\nThe edit that followed:\n${clip(edit, MAX_EDIT_LENGTH)}`;
}

export function rejectionText(
  { title = "", evidence = "", how, reason }: Pick<Rejection, "title" | "evidence" | "how" | "reason">,
  { mask }: Redactor,
): string {
  const cut = (text: string) => clipAtWord(mask(text).trim(), MAX_COMMENT_LENGTH);
  return `The automatic reviewer reported: ${cut(title)}\n${cut(evidence)}\nThe team turned it down (${how}): ${cut(reason) || "no reason given"}`;
}
