import { spokenText } from "./command-lines.ts";
import { NAMES } from "./commands.ts";

/** An operator names the account, as in `@riffle-acme[bot]`. */
const MENTION = String.raw`(?<![\w/])@riffle[\w-]*(?:\[bot\])?`;
const REQUEST = new RegExp(
  String.raw`${MENTION}[\s,:]+(?:(?:please|pls|can|could|would|you)[\s,]+)*(?:re-?)?(${NAMES.join("|")})\b`,
  "i",
);
const STOP_FLAGGING =
  /\b(?:(?:don['’]?t|do not|never|no need to) (?:ever )?(?:flag|report|raise|mention|comment on|warn (?:me |us )?about) (?:this|that|these|those|it)\b[^.?\n]{0,40}\b(?:again|any ?more|future)|(?:don['’]?t|do not|never) flag|stop (?:flagging|reporting|raising|commenting on) (?:this|that|these|those|it))\b/i;
/** In a finding's thread these are questions, which the model answers. */
const ANSWERED_IN_THREAD = ["ask", "help", "describe"];

/** One line for a member who asks in words for what only a command does. Riffle never acts on a guess. */
export function pointerFor(comment: string, isInOwnThread: boolean): string | undefined {
  const said = spokenText(comment);
  const isNamed = new RegExp(MENTION, "i").test(said);
  const isForAnother = !isNamed && /^@\w/.test(said);
  if (STOP_FLAGGING.test(said) && (isInOwnThread ? !isForAnother : isNamed))
    return isInOwnThread
      ? "To dismiss this finding, reply `/riffle dismiss <why>`. For a rule, use `/riffle remember <convention>`."
      : "To dismiss a finding, reply `/riffle dismiss <why>` in its thread, or comment `/riffle dismiss <fingerprint> <why>`.";
  const name = REQUEST.exec(said)?.[1]?.toLowerCase();
  if (name && !(isInOwnThread && ANSWERED_IN_THREAD.includes(name)))
    return `Commands start with a slash: comment \`/riffle ${name}\`.`;
  if (!isInOwnThread && /^@riffle(?![\w/-])/i.test(said))
    return "To ask Riffle something, comment `/riffle ask <question>`. `/riffle help` lists the commands.";
}
