import { type Git, runGit, splitFields } from "@riffle/platforms/git/process";

export interface Commit {
  id: string;
  parents: string[];
  /** When it was committed, in milliseconds. */
  time: number;
  author: string;
  subject: string;
  message: string;
}

/** What reached the branch in one step: a merge, a squashed pull request or a direct commit. */
export interface MergedChange {
  base: string;
  head: string;
  title: string;
  /** Such as `#12`, or `!12` on GitLab. */
  number: string | undefined;
  mergedAt: number;
  author: string;
}

export interface BranchHistory {
  /** Every commit comes after its ancestors. */
  commits: Commit[];
  /** Oldest first. */
  changes: MergedChange[];
  /** By commit id, the change that brought it to the branch. */
  broughtBy: Map<string, MergedChange>;
}

/** How GitHub, Bitbucket, Azure DevOps and merge bots title a change that they merge. */
const NUMBERED_SUBJECT =
  /^(?:Merge pull request|(?:Auto|Rollup) merge of|Merge(?: PR)?|Merged PR|Pull request) #?(\d+)\b|\((?:pull request )?(?:#|GH-)(\d+)\)$/i;

function numberOf({ subject, message }: Commit): string | undefined {
  const mergeRequest = /^See merge request \S*(!\d+)$/m.exec(message) ?? /\((!\d+)\)$/.exec(subject);
  const [, opening, closing] = NUMBERED_SUBJECT.exec(subject) ?? [];
  const digits =
    opening ?? closing ?? /^(?:PR-URL|Pull[ -]Request(?: resolved)?|PR): \S*[/#](\d+)$/im.exec(message)?.[1];
  return mergeRequest?.[1] ?? (digits && `#${digits}`);
}

/** A forge puts the change's own title below the line that says what it merged. */
function titleOf({ parents, subject, message }: Commit): string {
  if (parents.length < 2 || !/^Merged? (?:pull request|branch|in) /.test(subject)) return subject;
  const second = message.split(/\n\s*\n/)[1]?.split("\n", 1)[0];
  return second && !/^(?:See merge request|#? ?Conflicts:)/.test(second) ? second : subject;
}

export function changeOf(commit: Commit, mergedAt = commit.time): MergedChange | undefined {
  const { id: head, parents, author } = commit;
  const [base] = parents;
  return base
    ? { base, head, title: titleOf(commit), number: numberOf(commit), mergedAt, author }
    : undefined;
}

async function readCommits(git: Git, tip: string): Promise<Commit[]> {
  const format = "--format=%H%n%P%n%ct%n%an%n%B";
  const log = await runGit(git, ["log", "-z", "--topo-order", "--reverse", format, tip]);
  return splitFields(log, "\0").map((record) => {
    const [id = "", parents = "", seconds, author = "", ...lines] = record.split(/\r?\n/);
    const [subject, message] = [lines[0]?.trim() ?? "", lines.join("\n").trim()];
    return {
      id,
      parents: splitFields(parents.replaceAll(" ", "\n"), "\n"),
      time: Number(seconds) * 1000,
      author,
      subject,
      message,
    };
  });
}

/** `git pull` and "merge main into my branch" leave the branch's own past on the second parent. */
const BACK_MERGE =
  /^Merge (?:(?:remote-tracking )?branch )?'?(?:\w+\/)?(?:main|master|trunk|develop)'?(?: of | into |$)|^Merge branch '([^']+)' of \S+ into \1$/;

const RELEASE_MERGE =
  /^Merge (?:(?:remote-tracking )?branch|tag) '(?:\w+\/)?(?:release|stable|integration|maint|v?\d+\.[\dx])/i;

export async function readHistory(git: Git, tip: string): Promise<BranchHistory> {
  const commits = await readCommits(git, tip);
  const unseen = new Map(commits.map((commit) => [commit.id, commit]));
  const changes: MergedChange[] = [];
  const broughtBy = new Map<string, MergedChange>();

  /** Newest first, as far back as it is new to the branch. */
  function firstParents(from: string): Commit[] {
    const line: Commit[] = [];
    for (let commit = unseen.get(from); commit; commit = unseen.get(commit.parents[0] ?? ""))
      line.push(commit);
    return line;
  }

  /** A back merge, a release merge or a roll-up of pull requests is not one change: the changes are inside it. */
  function carriesChanges(merge: Commit, side: readonly Commit[]): boolean {
    if (!numberOf(merge) && [BACK_MERGE, RELEASE_MERGE].some((kind) => kind.test(merge.subject))) return true;
    return new Set(side.flatMap((commit) => numberOf(commit) ?? [])).size > 1;
  }

  // Back merges can nest thousands deep, which recursion would not survive.
  const waiting = firstParents(tip);
  for (let commit = waiting.pop(); commit; commit = waiting.pop()) {
    if (!unseen.delete(commit.id)) continue;
    const side = commit.parents.slice(1).flatMap(firstParents);
    if (side.length > 0 && carriesChanges(commit, side)) {
      for (const carried of side) waiting.push(carried);
      continue;
    }
    const change = changeOf(commit);
    if (!change || (commit.parents.length > 1 && side.length === 0)) continue;
    // Whoever pressed the button is the author of a merge.
    change.author = side.at(-1)?.author ?? change.author;
    changes.push(change);
    const brought = [commit];
    for (const { id, parents } of brought) {
      broughtBy.set(id, change);
      for (const parent of parents) {
        const next = unseen.get(parent);
        if (next && unseen.delete(parent)) brought.push(next);
      }
    }
  }
  return { commits, changes: changes.sort((a, b) => a.mergedAt - b.mergedAt), broughtBy };
}
