import { mergeBase, mergeTrees, writeCommit } from "../git/commits.ts";
import { diffCommits } from "../git/diff.ts";
import type { User } from "../simulator.ts";
import type { Change, ChangeAction, Repository, Version, World } from "./state.ts";

export const latest = (change: Change) => change.versions.at(-1)!;

/** The version that the API shows, which trails a push while `lag` lasts. */
export const shown = (change: Change) => (change.staleReads > 0 && change.versions.at(-2)) || latest(change);

export const diffOf = (world: World, { objects }: Repository, from: string | undefined, to: string) =>
  diffCommits(objects, from, to, world.options.quickDiffs);

/** A branch, `HEAD`, a change's ref or a full commit id. */
export function resolveCommit(repository: Repository, ref: string): string | undefined {
  const number = /^(?:refs\/)?(?:pull|merge-requests)\/(\d+)\/head$/.exec(ref)?.[1];
  const change = repository.changes.get(Number(number));
  if (change) return shown(change).head;
  const branch = ref === "HEAD" ? repository.defaultBranch : ref.replace(/^(refs\/)?heads\//, "");
  return (
    repository.branches.get(branch) ?? (repository.objects.get(ref)?.type === "commit" ? ref : undefined)
  );
}

export function newVersion(world: World, repository: Repository, target: string, head: string): Version {
  const start = repository.branches.get(target);
  const base = start && mergeBase(repository.objects, start, head);
  if (!base) throw new Error(`${head} shares no history with a branch named ${target}`);
  return { id: world.nextId(), base, start, head };
}

export function update(
  world: World,
  change: Change,
  by: User,
  action: ChangeAction,
  fields: Partial<Change>,
): void {
  const before = { ...change };
  Object.assign(change, fields, { updatedAt: world.now() });
  const had = action === "opened" ? [] : before.labels;
  for (const label of new Set([...had, ...change.labels])) {
    const added = change.labels.includes(label);
    if (added !== had.includes(label))
      change.labelEvents.push({ id: world.nextId(), label, added, by, at: world.now() });
  }
  change.repository.activeAt = world.now();
  world.announce({ type: "change", action, change, before, by });
}

export function moveBranch(
  world: World,
  repository: Repository,
  branch: string,
  after: string,
  by: User,
): void {
  const before = repository.branches.get(branch);
  repository.branches.set(branch, after);
  repository.activeAt = world.now();
  world.announce({ type: "push", repository, branch, before, after, by });
  for (const change of repository.changes.values()) {
    if (change.state !== "open" || change.target !== branch) continue;
    const version = newVersion(world, repository, branch, latest(change).head);
    if (version.base !== latest(change).base) change.versions = [...change.versions, version];
  }
}

export function mergeCommit(world: World, change: Change): string {
  const { repository } = change;
  const { base, start, head } = newVersion(world, repository, change.target, latest(change).head);
  const tree = mergeTrees(repository.objects, base, start, head);
  return writeCommit(repository.objects, tree, [start, head], `Merge ${change.branch}`);
}

export function merge(world: World, change: Change, by: User): string {
  const commit = mergeCommit(world, change);
  update(world, change, by, "merged", { state: "merged" });
  moveBranch(world, change.repository, change.target, commit, by);
  return commit;
}
