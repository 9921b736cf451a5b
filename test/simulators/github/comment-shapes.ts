import { latest } from "../forge/changes.ts";
import type { Change, Check, Review, World } from "../forge/state.ts";
import { type Located, presentLine } from "../forge/threads.ts";
import { account, association, pullUrl, time } from "./shapes.ts";

export const APP_ID = 1234;

export const commentUrl = (world: World, { change, thread, note }: Located) =>
  `${pullUrl(world, change)}#${thread.anchor ? "discussion_r" : "issuecomment-"}${note.id}`;

export function commentShape(world: World, at: Located) {
  const { change, thread, note } = at;
  const count = (kind: string) => note.reactions.filter((reaction) => reaction.kind === kind).length;
  const comment = {
    id: note.id,
    node_id: `C_${note.id}`,
    body: note.body,
    user: account(world, note.author),
    author_association: association(change.repository, note.author),
    html_url: commentUrl(world, at),
    created_at: time(note.createdAt),
    updated_at: time(note.updatedAt),
    reactions: {
      total_count: note.reactions.length,
      "+1": count("+1"),
      "-1": count("-1"),
      eyes: count("eyes"),
    },
  };
  const { anchor } = thread;
  if (!anchor) return comment;
  const line = presentLine(world, change, anchor);
  return {
    ...comment,
    pull_request_review_id: note.review?.id ?? null,
    in_reply_to_id: thread.notes[0] === note ? undefined : thread.notes[0]!.id,
    path: anchor.path,
    commit_id: line ? latest(change).head : anchor.version.head,
    original_commit_id: anchor.version.head,
    side: anchor.side === "new" ? "RIGHT" : "LEFT",
    line,
    original_line: anchor.line,
    original_start_line: anchor.startLine ?? null,
    subject_type: anchor.line ? "line" : "file",
  };
}

export function reviewShape(world: World, change: Change, { id, author, body, state, commit }: Review) {
  const html_url = `${pullUrl(world, change)}#pullrequestreview-${id}`;
  return { id, node_id: `PRR_${id}`, user: account(world, author), body, state, commit_id: commit, html_url };
}

export function checkShape(check: Check) {
  return {
    id: check.id,
    name: check.name,
    head_sha: check.commit,
    status: check.status,
    conclusion: check.conclusion ?? null,
    external_id: check.externalId ?? "",
    details_url: check.url ?? null,
    started_at: time(check.at),
    output: { title: check.title, summary: check.summary, text: check.text ?? null },
    app: { id: APP_ID, slug: check.author.login },
  };
}
