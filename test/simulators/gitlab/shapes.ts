import { iso, refuse } from "../forge/http.ts";
import { stateOfPipeline } from "../forge/pipelines.ts";
import type { Anchor, Change, Pipeline, Repository, Thread, Version, World } from "../forge/state.ts";
import { visibilityOf } from "../forge/surroundings.ts";
import type { Located } from "../forge/threads.ts";
import type { Commit } from "../git/commits.ts";
import { type FileDiff, withHeader } from "../git/diff.ts";
import type { User } from "../simulator.ts";

export const notFound = (what = ""): never =>
  refuse(404, { message: what ? `404 ${what} Not Found` : "404 Not found" });
export const forbidden = (): never => refuse(403, { message: "403 Forbidden" });

const titleOf = (change: Change) => (change.draft ? `Draft: ${change.title}` : change.title);
export const stateOf = (change: Change) => (change.state === "open" ? "opened" : change.state);
export const requestUrl = (world: World, change: Change) =>
  `${world.site}/${change.repository.path}/-/merge_requests/${change.number}`;

/** Only `/user` and `/users/:id` say that an account is a bot. GitLab itself names the user behind a project token. */
export function account(world: World, user: User) {
  const username = user.bot && world.own.has(user) ? `project_1_bot_${user.id}` : user.login;
  return { id: user.id, username, name: user.login, state: "active", web_url: `${world.site}/${username}` };
}

export function projectShape(world: World, repository: Repository) {
  const { id, path, defaultBranch, activeAt, settings } = repository;
  return {
    id,
    name: path.split("/").at(-1),
    path_with_namespace: path,
    default_branch: defaultBranch,
    web_url: `${world.site}/${path}`,
    visibility: visibilityOf(repository),
    public_jobs: true,
    ...settings,
    archived: false,
    last_activity_at: iso(activeAt),
    resolve_outdated_diff_discussions: world.switches.resolveOnPush,
  };
}

/** The fields that the API and webhooks share. */
export function requestFields(change: Change) {
  return {
    id: change.id,
    iid: change.number,
    title: titleOf(change),
    description: change.description || null,
    state: stateOf(change),
    draft: change.draft,
    work_in_progress: change.draft,
    source_branch: change.branch,
    target_branch: change.target,
    source_project_id: (change.fork ?? change.repository).id,
    target_project_id: change.repository.id,
    created_at: iso(change.createdAt),
    updated_at: iso(change.updatedAt),
  };
}

export function pipelineShape(repository: Repository, pipeline: Pipeline) {
  const { id, projectId, sha, ref, source, updatedAt } = pipeline;
  const status = stateOfPipeline(repository, pipeline);
  return { id, project_id: projectId, sha, ref, source, status, updated_at: iso(updatedAt) };
}

export const diffRefs = ({ base, start, head }: Version) => ({
  base_sha: base,
  start_sha: start,
  head_sha: head,
});

export function commitShape({ id, parents, message, time }: Commit) {
  return {
    id,
    short_id: id.slice(0, 8),
    parent_ids: parents,
    title: message.split("\n")[0],
    message: `${message}\n`,
    committed_date: iso(time),
  };
}

export function diffShape(world: World, file: FileDiff, unidiff = false) {
  const { maxPatchBytes, oldServer } = world.switches;
  const size = file.patch === undefined ? Infinity : Buffer.byteLength(file.patch);
  const tooLarge = size > maxPatchBytes * 10;
  return {
    old_path: file.oldPath,
    new_path: file.path,
    a_mode: file.before?.mode ?? "0",
    b_mode: file.after?.mode ?? "0",
    new_file: !file.before,
    deleted_file: !file.after,
    renamed_file: file.path !== file.oldPath,
    diff: size > maxPatchBytes ? "" : file.binary || unidiff ? withHeader(file) : file.patch,
    ...(!oldServer && {
      collapsed: size > maxPatchBytes && !tooLarge,
      too_large: tooLarge,
      generated_file: false,
    }),
  };
}

export function positionShape({ version, path, oldPath, line, position }: Anchor) {
  return {
    ...diffRefs(version),
    old_path: oldPath,
    new_path: path,
    position_type: line ? "text" : "file",
    old_line: null,
    new_line: null,
    line_range: null,
    ...position,
  };
}

export const noteType = (thread: Thread) =>
  thread.anchor ? "DiffNote" : thread.resolvable || thread.notes.length > 1 ? "DiscussionNote" : null;

export function noteShape(world: World, { change, thread, note }: Located) {
  const resolvable = Boolean(noteType(thread)) && !note.system;
  const { resolution } = note;
  return {
    id: note.id,
    type: noteType(thread),
    body: note.body,
    author: account(world, note.author),
    created_at: iso(note.createdAt),
    updated_at: iso(note.updatedAt),
    system: note.system ?? false,
    internal: false,
    noteable_type: "MergeRequest",
    noteable_id: change.id,
    noteable_iid: change.number,
    position: thread.anchor && positionShape(thread.anchor),
    resolvable,
    ...(resolvable && {
      resolved: Boolean(resolution),
      resolved_by: resolution ? account(world, resolution.by) : null,
      resolved_at: resolution ? iso(resolution.at) : null,
      resolved_by_push: world.switches.oldServer ? undefined : (resolution?.byPush ?? false),
    }),
  };
}

export function discussionShape(world: World, change: Change, thread: Thread) {
  return {
    id: thread.id,
    individual_note: !noteType(thread),
    notes: thread.notes.map((note) => noteShape(world, { change, thread, note })),
  };
}
