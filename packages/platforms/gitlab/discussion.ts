import { MergeRequestDiscussions, MergeRequestNoteAwardEmojis } from "@gitbeaker/rest";
import type { Comment, Discussion } from "@riffle/engine/lifecycle/discussion";
import * as z from "zod";
import type { ForgeReader } from "../forge.ts";
import { NumericId, parseAnswer } from "../http/answer.ts";
import { unless } from "../http/failure.ts";
import { type Session, User } from "./session.ts";

const Lines = z.object({ new_line: z.int().nullish(), old_line: z.int().nullish() });
const Note = z.object({
  id: NumericId,
  type: z.string().nullish(),
  body: z.string(),
  author: User,
  system: z.boolean(),
  internal: z.boolean().nullish(),
  created_at: z.string(),
  position: Lines.extend({
    new_path: z.string().nullish(),
    head_sha: z.string().nullish(),
    line_range: z.object({ start: Lines.nullish() }).nullish(),
  }).nullish(),
  resolved: z.boolean().nullish(),
  resolved_at: z.string().nullish(),
  resolved_by: User.nullish(),
  resolved_by_push: z.boolean().nullish(),
});
type Note = z.infer<typeof Note>;

const Discussions = z.array(z.object({ id: z.string(), notes: z.array(Note) }));
const Awards = z.array(z.object({ name: z.string(), user: User }));

export function discussionReader(session: Session): Pick<ForgeReader, "readDiscussion" | "readReactions"> {
  const { project, reader, formerAccountIds } = session;

  async function readDiscussion(number: number): Promise<Discussion> {
    const [ownId, answer] = await Promise.all([
      session.ownId(),
      new MergeRequestDiscussions(reader.options).all(project.id, number, { perPage: 100 }),
    ]);
    const isOwn = (id: string | undefined) =>
      id === ownId || formerAccountIds.some((former) => former === id);
    const toComment = ({ id, body, author, created_at }: Note): Comment => ({
      id,
      body,
      author,
      own: isOwn(author.id),
      editable: author.id === ownId,
      createdAt: created_at,
      url: `${reader.host}/${project.path}/-/merge_requests/${number}#note_${id}`,
    });

    const discussion: Discussion = { threads: [], comments: [] };
    for (const { id, notes } of parseAnswer(Discussions, answer)) {
      // An answer to an internal note would be public.
      const written = notes.filter(({ system, internal }) => !system && !internal);
      const [first] = written;
      if (first?.type !== "DiffNote") {
        discussion.comments.push(...written.map(toComment));
        continue;
      }
      const resolved = written.every((note) => note.resolved);
      // GitLab saves a reply to a resolved thread as resolved by the reply's author, so only the first note tells.
      const resolvedBy = (resolved && first.resolved_by) || undefined;
      const { new_path: path, new_line, old_line, head_sha, line_range } = first.position ?? {};
      const side = old_line && !new_line ? "old" : "new";
      const startLine = line_range?.start?.[`${side}_line`] ?? undefined;
      discussion.threads.push({
        id,
        place: path
          ? { path, side, line: new_line ?? old_line ?? undefined, startLine, commit: head_sha ?? undefined }
          : undefined,
        origin: head_sha ? { commit: head_sha, line: new_line ?? undefined } : undefined,
        resolved,
        resolvedBy,
        resolvedByUs: isOwn(resolvedBy?.id),
        resolvedByPush: resolved && (first.resolved_by_push ?? wasResolvedByPush(first, notes)),
        comments: written.map(toComment),
      });
    }
    discussion.comments.sort((a, b) => Number(a.id) - Number(b.id));
    return discussion;
  }

  return {
    readDiscussion,
    async readReactions(number, comment) {
      const request = new MergeRequestNoteAwardEmojis(reader.options).all(
        project.id,
        number,
        Number(comment.id),
        {
          perPage: 100,
        },
      );
      const awards = parseAnswer(Awards, (await unless([404], request)) ?? []);
      const givers = (emoji: string) =>
        awards.filter(({ name }) => name.startsWith(emoji)).map(({ user }) => user);
      const downBy = givers("thumbsdown");
      return { up: givers("thumbsup").length, down: downBy.length, downBy };
    },
  };
}

/** Without the flag, the sign is a system note about the changed line, written in the moment of resolving. */
function wasResolvedByPush({ resolved_at }: Note, notes: Note[]): boolean {
  const isSameMoment = (time: string) => Math.abs(Date.parse(time) - Date.parse(resolved_at ?? "")) < 2000;
  return notes.some(
    ({ system, body, created_at }) => system && body.startsWith("changed this") && isSameMoment(created_at),
  );
}
