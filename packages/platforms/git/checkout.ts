import type { ChangeDiff } from "@riffle/engine/change/change";
import type { Repository } from "@riffle/engine/ports/repository";
import { findBase } from "./base.ts";
import { emptyCommit } from "./commits.ts";
import { describeCommits, diffTrees, mergeBase } from "./diff.ts";
import { type Location, locate, resolveCommit } from "./location.ts";
import { type Git, tryGit } from "./process.ts";
import { repositoryOn } from "./repository.ts";
import { sealedGit } from "./sealed.ts";
import { type Snapshot, type SnapshotOptions, snapshotWorkTree } from "./snapshot.ts";

export interface Checkout {
  /** The top of the work tree, or a bare repository's folder. */
  root: string;
  /** Absent when HEAD is detached. */
  branch: string | undefined;
  location: Location;
  git: Git;
  /** Reads the repository's commits, and the snapshots of this and earlier runs. */
  repository: Repository;
  /** Committed, staged and untracked work, and what `readIgnored` names, as one commit id. Taken once. */
  workTree(): Promise<string>;
  /** From the merge base to `head`, or to the work tree. `baseName` says what it was compared with. */
  diff(range?: CommitRange): Promise<ChangeDiff & { baseName: string }>;
}

interface CommitRange {
  base?: string | undefined;
  head?: string | undefined;
}

/** `snapshotFolder` names the folder that keeps uncommitted work between runs. */
export async function openCheckout(
  path: string,
  snapshotFolder: (root: string) => string,
  options: SnapshotOptions = {},
): Promise<Checkout> {
  const location = await locate(path);
  const root = location.root ?? location.gitDir;
  const git = sealedGit(location, snapshotFolder(root));
  const [branch, last] = await Promise.all([
    tryGit(location.git, ["symbolic-ref", "--quiet", "HEAD"]).then(localBranch),
    tryGit(location.git, ["rev-parse", "--verify", "--quiet", "HEAD^{commit}"]),
  ]);
  const lastCommit = last?.trim() ?? (await emptyCommit(git));

  let taken: Promise<Snapshot> | undefined;
  function snapshot() {
    taken ??= location.root
      ? snapshotWorkTree({ ...location, root }, git, lastCommit, options)
      : Promise.resolve({ commit: lastCommit, withIgnored: lastCommit, withheld: [] });
    return taken;
  }

  async function forkOf(tip: string, tipBranch: string | undefined, range: CommitRange) {
    if (!last && range.base === undefined && range.head === undefined) return { fork: tip, name: "nothing" };
    const base =
      range.base === undefined
        ? await findBase(location, tipBranch)
        : { name: range.base, commits: [await resolveCommit(location, range.base)] };
    if (!base) return { fork: tip, name: range.head ?? "HEAD" };
    return { fork: await mergeBase(location, git, tip, base), name: base.name };
  }

  async function diff(range: CommitRange = {}) {
    const [tip, tipBranch] =
      range.head === undefined
        ? [lastCommit, branch]
        : await Promise.all([resolveCommit(location, range.head), branchNamed(location, range.head)]);
    const [{ fork, name }, { commit, withheld }] = await Promise.all([
      forkOf(tip, tipBranch, range),
      range.head === undefined ? snapshot() : { commit: tip, withheld: [] },
    ]);
    const [shown, words] = await Promise.all([diffTrees(git, fork, commit), describeCommits(git, fork, tip)]);
    const files = [...new Map([...shown, ...withheld].map((file) => [file.path, file])).values()];
    return { base: fork, head: commit, baseName: name, branch: tipBranch, ...words, files };
  }

  const workTree = async () => (await snapshot()).withIgnored;
  return { root, branch, location, git, repository: repositoryOn(() => git), workTree, diff };
}

async function branchNamed({ git }: Location, ref: string): Promise<string | undefined> {
  return localBranch(
    await tryGit(git, ["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", ref]),
  );
}

function localBranch(ref: string | undefined): string | undefined {
  return ref?.match(/^refs\/heads\/(.+)/)?.[1];
}

/** Stands in for a checkout where a patch comes with no repository around it. Nothing of it is kept. */
export function emptyCheckout(): Pick<Checkout, "git" | "repository" | "workTree"> {
  const git = sealedGit(undefined);
  return { git, repository: repositoryOn(() => git), workTree: () => emptyCommit(git) };
}
