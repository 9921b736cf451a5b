import type { User } from "../simulator.ts";
import { latest, moveBranch, newVersion, update } from "./changes.ts";
import type { Change, Repository, World } from "./state.ts";
import { addNote, isOutdated, resolveNotes, startThread } from "./threads.ts";

export function pushBranch(
  world: World,
  repository: Repository,
  branch: string,
  commit: string,
  by: User,
): void {
  moveBranch(world, repository, branch, commit, by);
  for (const change of repository.changes.values()) {
    if (!change.fork && change.branch === branch) moveHead(world, change, commit, by);
  }
}

export function pushChange(world: World, change: Change, commit: string, by: User): void {
  if (change.fork) moveHead(world, change, commit, by);
  else pushBranch(world, change.repository, change.branch, commit, by);
}

function moveHead(world: World, change: Change, head: string, by: User): void {
  if (change.state !== "open" || head === latest(change).head) return;
  const isGitlab = world.forge === "gitlab";
  const current = isGitlab ? change.threads.filter((thread) => !isOutdated(world, change, thread)) : [];
  const versions = [...change.versions, newVersion(world, change.repository, change.target, head)];
  update(world, change, by, "pushed", { versions, staleReads: world.switches.lag });
  if (isGitlab) startThread(world, change, { author: by, body: "added 1 commit", system: true });
  for (const thread of current.filter((each) => isOutdated(world, change, each))) {
    addNote(world, change, thread, {
      author: by,
      body: `changed this line in version ${versions.length} of the diff`,
      system: true,
    });
    if (world.switches.resolveOnPush) resolveNotes(world, thread.notes, by, true);
  }
}
