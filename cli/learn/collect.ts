import { editAt, editText, type Lesson, rejectionText, talkIn } from "@riffle/engine/learning/lessons";
import type { Comment, Thread } from "@riffle/engine/lifecycle/discussion";
import { ownThread } from "@riffle/engine/lifecycle/history";
import { isFromRiffle } from "@riffle/engine/lifecycle/marker";
import { asRejection } from "@riffle/engine/policy/feedback";
import { isInForce } from "@riffle/engine/policy/memory";
import type { Policy } from "@riffle/engine/policy/policy";
import type { Redactor } from "@riffle/engine/redaction/redactor";
import { groupBy } from "@riffle/engine/text/group-by";
import { decodeText } from "@riffle/engine/text/lines";
import type { ForgeChange, ForgeReader } from "@riffle/platforms/forge";

export interface Collected {
  lessons: Lesson[];
  /** Members' threads on a version of a file that the forge no longer serves. */
  unreadable: number;
}

const keyOf = (change: Lesson["change"], fingerprint: string) => `${change} ${fingerprint}`;

/**
 * The rejections in memory. They replace their threads, which miss a later `forget` and can be told only with
 * Riffle's token.
 */
export function remembered({ memory }: Policy, redactor: Redactor, since: Date) {
  const all = memory.flatMap((entry) => {
    const rejection = asRejection(entry);
    return rejection ? { entry, rejection } : [];
  });
  const lessons = all
    .filter(({ entry, rejection }) => isInForce(entry, new Date()) && !redactor.isDenied(rejection.path))
    .filter(({ rejection }) => !(new Date(rejection.createdAt) < since))
    .map(({ rejection }): [string, Lesson] => {
      const { sourcePR: change, fingerprint, id, url = id, path } = rejection;
      const text = rejectionText(rejection, redactor);
      return [keyOf(change, fingerprint), { kind: "rejection", change, url, path, text }];
    });
  return {
    // A finding that was voted down and then dismissed is still one thread.
    lessons: [...new Map(lessons).values()],
    keys: new Set(all.map(({ rejection }) => keyOf(rejection.sourcePR, rejection.fingerprint))),
  };
}

/** What one merged change teaches. Only members count: anyone can comment on a public repository. */
export async function lessonsOf(
  forge: ForgeReader,
  change: ForgeChange,
  redactor: Redactor,
  known: ReadonlySet<string>,
): Promise<Collected> {
  const { number, head, author } = change;
  const counts = async (comment: Comment) =>
    !isFromRiffle(comment) &&
    !comment.author.isBot &&
    (await forge.roleOf(comment.author)) !== "outsider" &&
    !(await forge.isBot(comment.author));
  const collected: Collected = { lessons: [], unreadable: 0 };
  const asking: { thread: Thread; url: string; path: string; commit: string }[] = [];

  for (const whole of (await forge.readDiscussion(number)).threads) {
    const [first] = whole.comments;
    const path = whole.place?.path;
    if (!first || !path || redactor.isDenied(path)) continue;
    const counted = await Promise.all(whole.comments.map(counts));
    const thread = { ...whole, comments: whole.comments.filter((_, at) => counted[at]) };
    const { state, finding } = ownThread(whole)?.marker ?? {};
    if (finding && (state === "dismissed" || state === "withdrawn")) {
      const text = rejectionText({ ...finding, how: state, reason: talkIn(thread, redactor) }, redactor);
      if (!known.has(keyOf(number, finding.fingerprint)))
        collected.lessons.push({ kind: "rejection", change: number, url: first.url, path, text });
    } else if (counted[0] && first.author.id !== author.id) {
      if (!whole.origin) collected.unreadable++;
      else if (whole.origin.commit !== head) asking.push({ thread, url: first.url, path, ...whole.origin });
    }
  }

  const read = (commit: string, among: typeof asking) =>
    forge.repository.read(commit, [...new Set(among.map(({ path }) => path))]);
  const merged = asking.length > 0 ? await read(head, asking) : undefined;
  for (const [commit, group] of groupBy(asking, ({ commit }) => commit)) {
    const files = await read(commit, group);
    for (const { thread, url, path } of group) {
      // Whole files are masked, since a secret cannot always be told from a few of its lines.
      const [before, after = ""] = [files.get(path), merged?.get(path)].map(
        (bytes) => bytes && redactor.mask(decodeText(bytes), path),
      );
      if (before === undefined) collected.unreadable++;
      const edit = before && editAt(thread, before, after);
      if (!edit) continue;
      const text = editText(talkIn(thread, redactor), edit);
      collected.lessons.push({ kind: "edit", change: number, url, path, text });
    }
  }
  return collected;
}
