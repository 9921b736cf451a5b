import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { ChangeDiff } from "@riffle/engine/change/change";
import { PermanentError } from "@riffle/engine/errors";
import type { Repository } from "@riffle/engine/ports/repository";
import { findBase } from "./base.ts";
import { emptyCommit, treeOf, writeCommit } from "./commits.ts";
import { describeCommits, diffTrees, mergeBase } from "./diff.ts";
import { type Location, locate, resolveCommit } from "./location.ts";
import { type Git, splitFields, tryGit } from "./process.ts";
import { repositoryOn } from "./repository.ts";
import { sealedGit } from "./sealed.ts";
import { type Snapshot, type SnapshotOptions, snapshotIndex, snapshotWorkTree } from "./snapshot.ts";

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
  /** Files with staged content that the work tree no longer has. */
  stagedApart(): Promise<string[]>;
  /** From the merge base to `head`, the index or the work tree. `baseName` says what it was compared with. */
  diff(range?: CommitRange): Promise<ChangeDiff & { baseName: string }>;
}

interface CommitRange {
  base?: string | undefined;
  head?: string | undefined;
  /** The index, compared with the last commit unless there is a `base`. */
  staged?: boolean | undefined;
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
  const merged = await commitsBeingMerged(location);
  const committed = last?.trim() ?? (await emptyCommit(git));
  // The work tree already holds what is being merged in, so the work starts where the finished merge would.
  const lastCommit =
    merged.length > 0
      ? await writeCommit(git, await treeOf(git, committed), committed, ...merged)
      : committed;

  let taken: Promise<Snapshot> | undefined;
  function snapshot() {
    taken ??= location.root
      ? snapshotWorkTree({ ...location, root }, git, lastCommit, options)
      : Promise.resolve({ commit: lastCommit, withIgnored: lastCommit, withheld: [], stagedApart: [] });
    return taken;
  }

  async function forkOf(tip: string, tipBranch: string | undefined, range: CommitRange) {
    if (!last && range.base === undefined && range.head === undefined) return { fork: tip, name: "nothing" };
    if (range.staged && range.base === undefined && merged.length === 0) return { fork: tip, name: "HEAD" };
    const base =
      range.base === undefined
        ? await findBase(location, tipBranch)
        : { name: range.base, commits: [await resolveCommit(location, range.base)] };
    if (!base) return { fork: tip, name: range.head ?? "HEAD" };
    return { fork: await mergeBase(location, git, tip, base), name: base.name };
  }

  async function contentOf(tip: string, range: CommitRange): Promise<Pick<Snapshot, "commit" | "withheld">> {
    if (!range.staged) return range.head === undefined ? snapshot() : { commit: tip, withheld: [] };
    if (!location.root) throw new PermanentError("a bare repository has nothing staged");
    return { commit: await snapshotIndex(location, git, tip), withheld: [] };
  }

  async function diff(range: CommitRange = {}) {
    const [tip, tipBranch] =
      range.head === undefined
        ? [lastCommit, branch]
        : await Promise.all([resolveCommit(location, range.head), branchNamed(location, range.head)]);
    const [{ fork, name }, { commit, withheld }] = await Promise.all([
      forkOf(tip, tipBranch, range),
      contentOf(tip, range),
    ]);
    const [shown, words] = await Promise.all([diffTrees(git, fork, commit), describeCommits(git, fork, tip)]);
    const files = [...new Map([...shown, ...withheld].map((file) => [file.path, file])).values()];
    return { base: fork, head: commit, baseName: name, branch: tipBranch, ...words, files };
  }

  const workTree = async () => (await snapshot()).withIgnored;
  const stagedApart = async () => (await snapshot()).stagedApart;
  return { root, branch, location, git, repository: repositoryOn(() => git), workTree, stagedApart, diff };
}

async function commitsBeingMerged(location: Location): Promise<string[]> {
  const file = join(location.gitDir, "MERGE_HEAD");
  const ids = existsSync(file) ? splitFields(await readFile(file, "utf8"), "\n") : [];
  return Promise.all(ids.map((id) => resolveCommit(location, id)));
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
