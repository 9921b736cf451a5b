import { createHash } from "node:crypto";
import { MergeRequestDiscussions, MergeRequestNotes } from "@gitbeaker/rest";
import type { Anchor } from "@riffle/engine/artifact/finding";
import type { Forge, NewThread } from "../forge.ts";
import { unless } from "../http/failure.ts";
import type { ChangeReader } from "./changes.ts";
import type { Session } from "./session.ts";

type NoteWriter = Pick<
  Forge,
  "postThreads" | "postComment" | "reply" | "editComment" | "deleteComment" | "setResolved"
>;

export function noteWriter({ project, writer, awaitTurn }: Session, changes: ChangeReader): NoteWriter {
  const discussions = () => new MergeRequestDiscussions(writer().options);
  const notes = () => new MergeRequestNotes(writer().options);

  return {
    async postThreads(change, threads) {
      const refused: NewThread[] = [];
      for (const thread of threads) {
        const { refs } = await changes.versionOf(change);
        const body = { body: thread.body, position: { ...refs, ...positionOf(thread.anchor) } };
        await awaitTurn();
        // Gitbeaker's `create` sends a form, which cuts a path at `&` and changes line endings.
        const request = discussions().requester.post(
          `${project.id}/merge_requests/${change.number}/discussions`,
          { body },
        );
        if (!(await unless([400, 422], request))) refused.push(thread);
      }
      return { refused };
    },
    async postComment(number, body) {
      await awaitTurn();
      await notes().create(project.id, number, body);
    },
    async reply(number, thread, body) {
      await awaitTurn();
      await discussions().addNote(project.id, number, thread.id, body);
    },
    async editComment(number, comment, body) {
      await notes().edit(project.id, number, Number(comment.id), { body });
    },
    async deleteComment(number, comment) {
      await unless([404], notes().remove(project.id, number, Number(comment.id)));
    },
    async setResolved(number, thread, resolved) {
      await discussions().resolve(project.id, number, thread.id, resolved);
    },
  };
}

type Line = Anchor["start"];

/** An added line has only its new number, a removed one only its old number, and an unchanged one both. */
function numbersOf({ kind, oldLine, newLine }: Line) {
  return {
    ...(kind === "added" ? {} : { old_line: oldLine }),
    ...(kind === "removed" ? {} : { new_line: newLine }),
  };
}

export function positionOf({ path, oldPath, start, end }: Anchor) {
  const pathHash = createHash("sha1").update(path).digest("hex");
  const edgeOf = (line: Line) => ({
    line_code: `${pathHash}_${line.oldLine}_${line.newLine}`,
    type: line.kind === "added" ? "new" : "old",
    ...numbersOf(line),
  });
  const isRange = start.oldLine !== end.oldLine || start.newLine !== end.newLine;
  return {
    position_type: "text",
    old_path: oldPath,
    new_path: path,
    ...numbersOf(end),
    ...(isRange ? { line_range: { start: edgeOf(start), end: edgeOf(end) } } : {}),
  };
}
