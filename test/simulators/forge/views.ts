import { textAt } from "../git/commits.ts";
import type { CheckView, CommentView, ThreadView } from "../simulator.ts";
import type { Change, Check, Note, Repository, Thread, World } from "./state.ts";
import { anchoredFile, isOutdated, resolutionOf } from "./threads.ts";

export function commentView(world: World, { id, author, body, edits }: Note): CommentView {
  return { id: String(id), author: author.login, own: world.own.has(author), body, edits };
}

export function threadView(world: World, change: Change, thread: Thread): ThreadView {
  const { path, side, line, startLine, version } = thread.anchor!;
  const resolution = resolutionOf(thread);
  return {
    id: thread.id,
    path,
    side,
    line,
    startLine,
    commit: version.head,
    text: line
      ? textAt(change.repository.objects, ...anchoredFile(thread.anchor!))?.split("\n")[line - 1]
      : undefined,
    outdated: isOutdated(world, change, thread),
    resolved: Boolean(resolution),
    resolvedBy: resolution?.by.login,
    resolvedByPush: resolution?.byPush ?? false,
    comments: thread.notes.filter(({ system }) => !system).map((note) => commentView(world, note)),
  };
}

const STATES: Record<string, string> = {
  queued: "running",
  in_progress: "running",
  pending: "running",
  failed: "failure",
  canceled: "cancelled",
};

export function checkView({ name, commit, status, conclusion, title, summary }: Check): CheckView {
  return { name, commit, state: conclusion ?? STATES[status] ?? status, title, summary };
}

export function checkViews(repository: Repository, commit: string): CheckView[] {
  return repository.checks.filter((check) => check.commit === commit).map(checkView);
}
