import { type Command, parseCommands } from "@riffle/engine/conversation/commands";
import { pointerFor } from "@riffle/engine/conversation/pointer";
import { HELP } from "@riffle/engine/conversation/wording";
import { isWorthAnswering } from "@riffle/engine/conversation/worth-answering";
import { allComments } from "@riffle/engine/lifecycle/discussion";
import { ownThread } from "@riffle/engine/lifecycle/history";
import { isFromRiffle } from "@riffle/engine/lifecycle/marker";
import { digest } from "@riffle/engine/text/digest";
import type { ForgeReader } from "@riffle/platforms/forge";
import { type Clock, SECOND } from "@riffle/runtime/clock";
import type { Attempt } from "@riffle/runtime/jobs/handler";
import type { Mode } from "@riffle/runtime/records/mode";
import type { Reply } from "@riffle/runtime/records/replies";
import type { ReviewDependencies } from "../dependencies.ts";
import { once, replyKeys } from "./acknowledge.ts";
import { dismiss, forget, remember } from "./memory.ts";
import { describe, respond } from "./respond.ts";
import { override, pause, requestReview, resume } from "./steer.ts";
import type { CommentJob, Turn } from "./turn.ts";

/** A command, or a reply in one of Riffle's threads that may want an answer. */
type Utterance = Command | { name: "reply" };

// A bot on a person's account looks like a member. These limits stop it and Riffle answering each other forever.
const MAX_REPLIES_IN_THREAD = 4;
const MAX_REPLIES_IN_CHANGE = 100;

const LAG_PAUSES_MS = [SECOND, 3 * SECOND];
/** Shadow mode posts no reply, so it ignores the commands that would change memory or the gate, or only talk. */
const IN_SHADOW: Utterance["name"][] = ["review", "full-review", "pause", "resume"];
const ONLY_TALK: Utterance["name"][] = ["ask", "describe", "reply", "help", "hint"];

/** The forge's API can trail its webhook. */
async function findComment(forge: ForgeReader, job: CommentJob, clock: Clock) {
  for (const pause of [0, ...LAG_PAUSES_MS]) {
    if (pause) await clock.sleep(pause);
    const discussion = await forge.readDiscussion(job.number);
    const comment = allComments(discussion).find(({ id }) => id === job.commentId);
    const thread = comment && discussion.threads.find(({ comments }) => comments.includes(comment));
    if (comment) return { discussion, comment, thread };
  }
}

function utterancesOf(
  { comment, thread }: Pick<Turn, "comment" | "thread">,
  { edited }: CommentJob,
  now: Date,
) {
  const commands: { command: Utterance; identity: string }[] = parseCommands(comment.body, now);
  const isSpent = replyKeys(thread?.comments ?? []).length >= MAX_REPLIES_IN_THREAD;
  if (commands.length > 0 || edited || isSpent) return commands;
  const isInOwnThread = Boolean(thread && ownThread(thread));
  const hint = pointerFor(comment.body, isInOwnThread);
  if (hint) return [{ command: { name: "hint" as const, hint }, identity: "reply" }];
  const wanted = isInOwnThread && isWorthAnswering(comment.body);
  return wanted ? [{ command: { name: "reply" as const }, identity: "reply" }] : [];
}

async function carryOut(turn: Turn, command: Utterance): Promise<Reply | undefined> {
  switch (command.name) {
    case "review":
    case "full-review":
      return requestReview(turn, command.name, command.focus);
    case "pause":
      return pause(turn);
    case "resume":
      return resume(turn);
    case "override":
      return override(turn, command.text);
    case "dismiss":
      return dismiss(turn, command);
    case "remember":
      return remember(turn, command);
    case "forget":
      return forget(turn, command.text);
    case "ask":
      return respond(turn, command.text);
    case "describe":
      return describe(turn, command.text);
    case "reply":
      return respond(turn);
    case "help":
      return { body: HELP };
    case "hint":
      return { body: command.hint };
  }
}

async function handle(turn: Turn, command: Utterance, mode: Mode): Promise<void> {
  const { attempt, discussion, job, key } = turn;
  const isSpent = replyKeys(allComments(discussion)).length >= MAX_REPLIES_IN_CHANGE;
  const isIgnored =
    mode === "shadow" ? !IN_SHADOW.includes(command.name) : isSpent && ONLY_TALK.includes(command.name);
  try {
    await once(turn, async () => {
      const reply = isIgnored ? undefined : await carryOut(turn, command);
      attempt.log.info(isIgnored ? "command ignored" : "command carried out", {
        command: command.name,
        mode,
      });
      return mode === "shadow" || (isSpent && !reply?.settle) ? undefined : reply;
    });
  } catch (error) {
    // The job becomes a dead letter, and the notice has its own key so that a replay still acts.
    const body = `That did not work. The operator's log has the error, under delivery \`${job.deliveryId}\`.`;
    if (attempt.last && !isSpent) await once({ ...turn, key: `${key}-failed` }, async () => ({ body }));
    throw error;
  }
}

/** Reads the comment as it stands now. Only members are heard. Outsiders get no reply, not even a refusal. */
export async function handleCommentJob(
  dependencies: ReviewDependencies,
  job: CommentJob,
  attempt: Attempt,
  mode: Mode,
): Promise<void> {
  const { forges, clock } = dependencies;
  const ignore = (reason: string) => attempt.log.info("comment ignored", { reason });
  const forge = forges.open(job.repository, "read");
  const found = await findComment(forge, job, clock);
  if (!found) return ignore("It is gone, or not public.");
  const { comment } = found;
  if (isFromRiffle(comment) || (await forge.isBot(comment.author))) return ignore("A bot wrote it.");
  // The role is checked before the text is parsed, since an outsider can write Markdown that is slow to parse.
  if ((await forge.roleOf(comment.author)) === "outsider") return ignore("Its author has no write access.");
  const utterances = utterancesOf(found, job, new Date(clock.now()));
  if (utterances.length === 0) return ignore("It asks for nothing.");

  const change = await forge.readChange(job.number);
  for (const [index, { command, identity }] of utterances.entries()) {
    const key = digest(job.repository.id, job.number, comment.id, identity).slice(0, 24);
    // The queues would take equal jobs from two commands of one comment for one job.
    const own = index === 0 ? job : { ...job, deliveryId: `${job.deliveryId}-${index}` };
    await handle({ ...found, dependencies, job: own, attempt, forge, change, key }, command, mode);
  }
}
