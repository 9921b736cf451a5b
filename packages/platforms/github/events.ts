import * as z from "zod";
import { CommitId, isDefaultBranchPush, type Normalized, whyCommentIsIdle } from "../delivery.ts";
import type { RepositoryRef } from "../event.ts";
import { CHECK_NAME } from "../forge.ts";

const Actor = z.object({ id: z.int(), type: z.string().optional() });
const Numbered = z.object({ number: z.int() });
const Envelope = z.object({ action: z.string().optional() });
const Source = z.object({
  repository: z.object({
    id: z.int().nonnegative(),
    full_name: z.string(),
    default_branch: z.string().optional(),
  }),
  installation: z.object({ id: z.int() }).optional(),
  sender: Actor.nullish(),
});
const PullRequest = z.object({
  pull_request: Numbered.extend({ head: z.object({ sha: CommitId }) }),
  changes: z.object({ base: z.unknown().optional() }).optional(),
});
const Commented = z.object({
  comment: z.object({
    id: z.int(),
    body: z.string(),
    user: Actor.nullable(),
    in_reply_to_id: z.int().nullish(),
  }),
  changes: z.object({ body: z.object({ from: z.string() }).optional() }).optional(),
});
const OnIssue = z.object({ issue: Numbered.extend({ pull_request: z.unknown().optional() }) });
const OnPullRequest = z.object({ pull_request: Numbered });
const Checked = z.object({ head_sha: CommitId, pull_requests: z.array(Numbered) });
const CheckRun = z.object({
  check_run: Checked.extend({ name: z.string(), external_id: z.string().nullish() }),
});
const CheckSuite = z.object({ check_suite: Checked });
const MergeGroup = z.object({ merge_group: z.object({ head_sha: CommitId }) });
const Push = z.object({ ref: z.string(), after: CommitId });

interface Context extends z.infer<typeof Source> {
  payload: unknown;
  action: string | undefined;
  from: { deliveryId: string; repository: RepositoryRef };
}
type Reader = (context: Context) => Normalized;

function change(
  type: "opened" | "new-commits" | "reopened" | "ready" | "retargeted" | "labels-changed" | "closed",
): Reader {
  return ({ payload, from }) => {
    const { pull_request, changes } = PullRequest.parse(payload);
    if (type === "retargeted" && !changes?.base) return { ignored: "an edit of the title or description" };
    return { ...from, type, number: pull_request.number, head: pull_request.head.sha };
  };
}

function commentOn(number: number, { payload, action, sender, from }: Context): Normalized {
  const { comment, changes } = Commented.parse(payload);
  const edited = action === "edited";
  if (edited && sender?.id !== comment.user?.id) return { ignored: "an edit of someone else's comment" };
  const ignored = whyCommentIsIdle({
    body: comment.body,
    editedFrom: edited ? (changes?.body?.from ?? comment.body) : undefined,
    byBot: comment.user?.type === "Bot",
    inThread: Boolean(comment.in_reply_to_id),
  });
  return ignored ? { ignored } : { ...from, type: "comment", number, commentId: String(comment.id), edited };
}

const issueComment: Reader = (context) => {
  const { issue } = OnIssue.parse(context.payload);
  return issue.pull_request ? commentOn(issue.number, context) : { ignored: "a comment on an issue" };
};

const reviewComment: Reader = (context) =>
  commentOn(OnPullRequest.parse(context.payload).pull_request.number, context);

const threadResolved: Reader = ({ payload, sender, from }) =>
  sender?.type === "Bot"
    ? { ignored: "a bot's resolution of a thread" }
    : { ...from, type: "thread-resolved", number: OnPullRequest.parse(payload).pull_request.number };

function rerun(
  { from }: Context,
  { head_sha, pull_requests }: z.infer<typeof Checked>,
  externalId?: string | null,
): Normalized {
  const number = /^\d{1,9}$/.test(externalId ?? "") ? Number(externalId) : pull_requests[0]?.number;
  return number
    ? { ...from, type: "check-rerun", number, head: head_sha }
    : { ignored: "a check of no pull request" };
}

const READERS: Record<string, Reader> = {
  "pull_request.opened": change("opened"),
  "pull_request.synchronize": change("new-commits"),
  "pull_request.reopened": change("reopened"),
  "pull_request.ready_for_review": change("ready"),
  "pull_request.edited": change("retargeted"),
  "pull_request.labeled": change("labels-changed"),
  "pull_request.unlabeled": change("labels-changed"),
  "pull_request.closed": change("closed"),
  "issue_comment.created": issueComment,
  "issue_comment.edited": issueComment,
  "pull_request_review_comment.created": reviewComment,
  "pull_request_review_comment.edited": reviewComment,
  "pull_request_review_thread.resolved": threadResolved,
  "pull_request_review_thread.unresolved": threadResolved,
  "check_run.rerequested": (context) => {
    const { check_run: run } = CheckRun.parse(context.payload);
    return run.name === CHECK_NAME
      ? rerun(context, run, run.external_id)
      : { ignored: "another tool's check" };
  },
  "check_suite.rerequested": (context) => rerun(context, CheckSuite.parse(context.payload).check_suite),
  "merge_group.checks_requested": ({ payload, from }) => ({
    ...from,
    type: "merge-queue",
    head: MergeGroup.parse(payload).merge_group.head_sha,
  }),
  "push.": ({ payload, repository, from }) => {
    const push = Push.parse(payload);
    return isDefaultBranchPush(push, repository.default_branch)
      ? { ...from, type: "default-branch-push", head: push.after }
      : { ignored: "a push outside the default branch" };
  },
};

export function normalizeEvent(event: string, payload: unknown, deliveryId: string): Normalized {
  const { action } = Envelope.parse(payload);
  const read = READERS[`${event}.${action ?? ""}`];
  if (!read) return { ignored: `no work follows from ${[event, action].join(" ").trim()}` };
  const source = Source.parse(payload);
  const { id, full_name: path } = source.repository;
  const repository = {
    forge: "github" as const,
    id: String(id),
    path,
    installationId: source.installation?.id,
  };
  return read({ ...source, payload, action, from: { deliveryId, repository } });
}
