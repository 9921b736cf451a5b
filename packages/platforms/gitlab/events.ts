import * as z from "zod";
import { CommitId, isDefaultBranchPush, type Normalized, whyCommentIsIdle } from "../delivery.ts";
import type { RepositoryRef } from "../event.ts";
import { isBotName } from "./bot-name.ts";

const Id = z.int().nonnegative();
const Envelope = z.object({ object_kind: z.string().optional(), event_name: z.string().optional() });
const Project = z.object({ path_with_namespace: z.string(), default_branch: z.string().nullish() });
// Old payloads leave out the user's id.
const User = z.object({ id: Id.optional(), username: z.string() });
const changed = <T>(value: z.ZodType<T>) =>
  z.object({ previous: value.nullish(), current: value.nullish() }).optional();

const MergeRequest = z.object({
  project: Project,
  user: User,
  object_attributes: z.object({
    iid: Id,
    target_project_id: Id,
    action: z.string().optional(),
    oldrev: z.string().nullish(),
    last_commit: z.object({ id: CommitId }).nullish(),
    blocking_discussions_resolved: z.boolean().optional(),
  }),
  changes: z
    .looseObject({
      draft: changed(z.boolean()),
      title: changed(z.string()),
      merge_status: changed(z.string()),
    })
    .prefault({}),
});
const Note = z.object({
  project: Project,
  project_id: Id,
  user: User,
  merge_request: z.object({ iid: Id }).nullish(),
  object_attributes: z.object({
    id: Id,
    note: z.string(),
    noteable_type: z.string(),
    type: z.string().nullish(),
    action: z.string().optional(),
    system: z.boolean().optional(),
    author_id: Id.optional(),
  }),
});
const Pipeline = z.object({
  project: Project.extend({ id: Id }),
  merge_request: z.object({ iid: Id, target_project_id: Id }).nullish(),
  object_attributes: z.object({
    sha: CommitId,
    status: z.string(),
    source: z.string().nullish(),
    tag: z.boolean().nullish(),
  }),
});
const Push = z.object({ project: Project, project_id: Id, ref: z.string(), after: CommitId });

const ACTIONS = new Map<string, "opened" | "reopened" | "closed">([
  ["open", "opened"],
  ["reopen", "reopened"],
  ["close", "closed"],
  ["merge", "closed"],
]);
const DRAFT_TITLE = /^\s*(\[draft\]|\(draft\)|draft:|\[wip\]|wip:)/i;

function typeOfUpdate({ object_attributes: request, changes }: z.infer<typeof MergeRequest>) {
  const { draft, title, merge_status } = changes;
  if (request.oldrev) return "new-commits";
  const lostDraftTitle = DRAFT_TITLE.test(title?.previous ?? "") && !DRAFT_TITLE.test(title?.current ?? "");
  if (draft ? draft.current === false : lostDraftTitle) return "ready";
  // Older servers show a new target only as a merge status that has been reset.
  if (changes.target_branch || merge_status?.current === "unchecked") return "retargeted";
  if (changes.labels) return "labels-changed";
  // Resolving the last thread sends an update that names no change.
  const isBare = Object.keys(changes).every((key) => /^(updated_|blocking_discussions_resolved)/.test(key));
  return isBare && request.blocking_discussions_resolved ? "thread-resolved" : undefined;
}

export function normalizeEvent(payload: unknown, deliveryId: string, ownAccountId?: string): Normalized {
  const { object_kind, event_name } = Envelope.parse(payload);
  const kind = z.string("expected object_kind or event_name").parse(object_kind ?? event_name);
  const isOwn = ({ id }: z.infer<typeof User>) => String(id) === ownAccountId;
  const from = (id: number, project: z.infer<typeof Project>) => {
    const repository: RepositoryRef = { forge: "gitlab", id: String(id), path: project.path_with_namespace };
    return { deliveryId, repository };
  };

  if (kind === "merge_request") {
    const event = MergeRequest.parse(payload);
    const { iid: number, target_project_id, action = "update", last_commit } = event.object_attributes;
    const type = action === "update" ? typeOfUpdate(event) : ACTIONS.get(action);
    if (!type) return { ignored: `a merge request ${action} that changes no code` };
    if (type === "thread-resolved" && (isOwn(event.user) || isBotName(event.user.username))) {
      return { ignored: "a bot's resolution of a thread" };
    }
    return { ...from(target_project_id, event.project), type, number, head: last_commit?.id };
  }

  if (kind === "note") {
    const { object_attributes: note, merge_request, user, project, project_id } = Note.parse(payload);
    if (note.noteable_type !== "MergeRequest" || !merge_request)
      return { ignored: "a note outside a merge request" };
    if (note.system) return { ignored: "a system note" };
    const edited = note.action === "update";
    if (edited && user.id && note.author_id && user.id !== note.author_id)
      return { ignored: "an edit of someone else's comment" };
    const ignored = whyCommentIsIdle({
      body: note.note,
      editedFrom: edited ? "" : undefined,
      byBot: isBotName(user.username),
      inThread: note.type === "DiffNote" && !isOwn(user),
    });
    if (ignored) return { ignored };
    return {
      ...from(project_id, project),
      type: "comment",
      number: merge_request.iid,
      commentId: String(note.id),
      edited,
    };
  }

  if (kind === "pipeline") {
    const { project, merge_request: request, object_attributes: pipeline } = Pipeline.parse(payload);
    // An `external` pipeline is made of statuses, and a child's result counts through its parent.
    if (pipeline.tag || pipeline.source === "external" || pipeline.source === "parent_pipeline")
      return { ignored: "a pipeline that needs no status" };
    if (["failed", "canceling", "canceled"].includes(pipeline.status))
      return { ignored: "a pipeline that blocks the merge by itself" };
    const origin = from(request?.target_project_id ?? project.id, project);
    return { ...origin, type: "pipeline", head: pipeline.sha, number: request?.iid };
  }

  if (kind !== "push") return { ignored: `no work follows from ${kind}` };
  const push = Push.parse(payload);
  return isDefaultBranchPush(push, push.project.default_branch)
    ? { ...from(push.project_id, push.project), type: "default-branch-push", head: push.after }
    : { ignored: "a push outside the default branch" };
}
