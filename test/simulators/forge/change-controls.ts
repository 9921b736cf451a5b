import { commitFiles, history, mergeTrees, readCommits, writeCommit } from "../git/commits.ts";
import { patchLines } from "../git/lines.ts";
import type { Actor, SimulatedChange, SimulatedRepository } from "../simulator.ts";
import { userNamed } from "./accounts.ts";
import { diffOf, latest, merge, mergeCommit, newVersion, update } from "./changes.ts";
import { mayMerge, runPipeline } from "./pipelines.ts";
import { pushChange } from "./pushes.ts";
import type { Change, ChangeAction, World } from "./state.ts";
import { finishJob } from "./surroundings.ts";
import {
  addNote,
  deleteNote,
  editNote,
  findNote,
  notesOf,
  react,
  setResolved,
  startThread,
} from "./threads.ts";
import { checkViews, commentView, threadView } from "./views.ts";

function required<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Error(`The simulated change has no ${what}`);
  return value;
}

export function controlChange(
  world: World,
  change: Change,
  repository: SimulatedRepository,
): SimulatedChange {
  const { objects } = change.repository;
  const author = (actor?: Actor) => (actor?.by ? userNamed(world, actor.by) : change.author);
  const person = (actor?: Actor) => userNamed(world, actor?.by ?? "maintainer");
  const set = (action: ChangeAction, fields: Partial<Change>, actor?: Actor) =>
    update(world, change, author(actor), action, fields);
  const thread = ({ id }: { id: string }) =>
    required(
      change.threads.find((each) => each.id === id),
      `thread ${id}`,
    );
  const note = ({ id }: { id: string }) => required(findNote([change], id), `comment ${id}`);
  const push = (commit: string, actor?: Actor) => {
    pushChange(world, change, commit, author(actor));
    return commit;
  };
  const versionsWith = (target: string, head: string) => [
    ...change.versions,
    newVersion(world, change.repository, target, head),
  ];
  const sourceTip = () => (change.fork ? latest(change).head : repository.tip(change.branch));

  return {
    repository,
    number: change.number,
    get head() {
      return latest(change).head;
    },
    get base() {
      return latest(change).base;
    },
    get state() {
      return change.state;
    },
    get labels() {
      return change.labels;
    },
    get approvals() {
      return change.approvals.map(({ login }) => login);
    },
    get quickActions() {
      return change.quickActions;
    },

    push: (files, options) =>
      push(commitFiles(objects, sourceTip(), files, options?.message ?? "Update"), options),
    forcePush: (commit, actor) => void push(commit, actor),
    catchUp() {
      change.staleReads = 0;
    },
    rebase(actor) {
      let tip = repository.tip(change.target);
      for (const commit of readCommits(objects, history(objects, sourceTip(), tip)).reverse()) {
        if (commit.parents.length !== 1) continue;
        tip = writeCommit(
          objects,
          mergeTrees(objects, commit.parents[0]!, tip, commit.id),
          [tip],
          commit.message,
        );
      }
      return push(tip, actor);
    },
    close: (actor) => set("closed", { state: "closed" }, actor),
    reopen: (actor) =>
      set("reopened", { state: "open", versions: versionsWith(change.target, sourceTip()) }, actor),
    merge: (actor) => merge(world, change, person(actor)),
    setDraft: (draft, actor) => set(draft ? "drafted" : "readied", { draft }, actor),
    retarget: (target, actor) =>
      set("retargeted", { target, versions: versionsWith(target, latest(change).head) }, actor),
    edit: (text, actor) => set("edited", text, actor),
    label: (name, actor) => set("labeled", { labels: [...new Set([...change.labels, name])] }, actor),
    unlabel: (name, actor) =>
      set("unlabeled", { labels: change.labels.filter((label) => label !== name) }, actor),
    rerunCheck(actor) {
      const check = required(
        change.repository.checks.findLast(({ commit }) => commit === latest(change).head),
        "check",
      );
      world.announce({
        type: "check",
        action: "rerequested",
        repository: change.repository,
        check,
        by: person(actor),
      });
    },
    enqueue(actor) {
      const commit = mergeCommit(world, change);
      world.announce({ type: "queue", change, commit, by: person(actor) });
      return commit;
    },
    runPipeline: (options) => runPipeline(world, change, author(options), options),
    finishJob: (job) => finishJob(world, change, job),
    mayMerge: () => mayMerge(world, change),

    comment: (body, actor) =>
      commentView(world, startThread(world, change, { author: person(actor), body }).notes[0]!),
    startThread({ path, line, side = "new" }, body, actor) {
      const version = latest(change);
      const files = diffOf(world, change.repository, version.base, version.head);
      const { oldPath, patch } = required(
        files.find((file) => file.path === path),
        `file ${path}`,
      );
      const onSide = patchLines(patch ?? "").filter(({ sign }) => sign !== (side === "new" ? "-" : "+"));
      const at = required(
        onSide.find((each) => each[side] === line),
        `line ${line} in the diff of ${path}`,
      );
      const position = {
        old_line: at.sign === "+" ? null : at.old,
        new_line: at.sign === "-" ? null : at.new,
      };
      const anchor = { version, path, oldPath, side, line, position };
      return threadView(world, change, startThread(world, change, { author: person(actor), body }, anchor));
    },
    reply: (to, body, actor) =>
      commentView(world, addNote(world, change, thread(to), { author: person(actor), body })),
    editComment: (comment, body, actor) => editNote(world, note(comment), body, person(actor)),
    deleteComment: (comment, actor) => deleteNote(world, note(comment), person(actor)),
    resolve: (which, actor) => setResolved(world, change, thread(which), true, person(actor)),
    unresolve: (which, actor) => setResolved(world, change, thread(which), false, person(actor)),
    react: (comment, kind, actor) =>
      void react(world, note(comment), kind === "up" ? "+1" : "-1", person(actor)),
    leavePendingReview() {
      const left = { id: world.nextId(), author: world.riffle, body: "Left unsubmitted" };
      if (world.forge === "gitlab") change.drafts.push(left);
      else change.reviews.push({ ...left, state: "PENDING", commit: latest(change).head, at: world.now() });
    },

    threads: () =>
      change.threads.filter(({ anchor }) => anchor).map((each) => threadView(world, change, each)),
    comments: () =>
      notesOf(change)
        .filter((at) => !at.thread.anchor && !at.note.system)
        .map((at) => commentView(world, at.note)),
    reviews: () =>
      change.reviews
        .filter(({ state }) => state !== "PENDING")
        .map(({ author, body, state, commit }) => ({ author: author.login, body, state, commit })),
    checks: () => checkViews(change.repository, latest(change).head),
  };
}
