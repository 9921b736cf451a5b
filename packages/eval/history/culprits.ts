import { posix } from "node:path";
import { groupBy } from "@riffle/engine/text/group-by";
import { type Blame, blamesIn, isRevert, linkedRepositories } from "./blame.ts";
import { type BranchHistory, type Commit, changeOf, type MergedChange } from "./changes.ts";

/** A later commit that blames or reverts a change. */
export interface Fix {
  commit: string;
  title: string;
  mergedAt: number;
  /** The words that name the culprit. */
  words: string;
}

export interface TracedChange extends MergedChange {
  /** Earliest first. */
  fixes: Fix[];
}

const SHORTEST_ID = 7;
const CLOSED = /\b(?:clos(?:es?|ed)|fix(?:es|ed)?|resolves?):? (?:#|gh-|https:\S+\/(?:pull|issues)\/)(\d+)/gi;

/** A bot's commit message quotes other projects' release notes, whose numbers are not this project's. */
const isBot = ({ author }: Commit) => /\[bot\]$/.test(author);

/** A fork has another owner, so only the name counts. A clone with no remote goes by what most of its commits link to. */
function ownNames(commits: readonly Commit[], remotes: readonly string[]): Set<string> {
  const links = remotes.length > 0 ? [] : commits.flatMap(({ message }) => linkedRepositories(message));
  const [commonest] = [...groupBy(links, (link) => link)].sort(([, a], [, b]) => b.length - a.length);
  return new Set((commonest ? [commonest[0]] : remotes).map((path) => posix.basename(path).toLowerCase()));
}

/**
 * Pairs each blamed commit or change with its fixes. `remotes` are the repository's `owner/name` on its forges,
 * which tell its own links from those to other projects.
 */
function* accusations({ commits, broughtBy }: BranchHistory, remotes: readonly string[]) {
  const own = ownNames(
    commits.filter((commit) => !isBot(commit)),
    remotes,
  );
  // These fill as the history is read, so that a commit can only blame an earlier one.
  const byPrefix = new Map<string, Commit[]>();
  const byNumber = new Map<string, Commit>();
  const byClosed = new Map<string, Commit>();
  const byTitle = new Map<string, Commit>();

  function resolve({ reference, how }: Blame): Commit | undefined {
    if (reference.kind === "title") return byTitle.get(reference.title);
    if (reference.kind === "commit")
      return byPrefix.get(reference.id.slice(0, SHORTEST_ID))?.find(({ id }) => id.startsWith(reference.id));
    if (reference.repository && !own.has(posix.basename(reference.repository))) return undefined;
    // Where patches are applied by hand, "Closes #12" is all that ties a commit to its pull request.
    return byNumber.get(reference.number) ?? (how === "closes" ? undefined : byClosed.get(reference.number));
  }

  for (const commit of commits) {
    const blames = isBot(commit) && !isRevert(commit.subject) ? [] : blamesIn(commit.message);
    for (const blame of blames) {
      const culprit = resolve(blame);
      const isReland = blame.how === "reverts" && isRevert(culprit?.subject ?? "");
      if (culprit && !isReland) yield { culprit, fix: commit, words: blame.words };
    }
    const prefix = commit.id.slice(0, SHORTEST_ID);
    byPrefix.set(prefix, [...(byPrefix.get(prefix) ?? []), commit]);
    byTitle.set(commit.subject, commit);
    const change = broughtBy.get(commit.id);
    if (change?.head === commit.id) {
      byTitle.set(change.title, commit);
      // A conventional revert may leave out the title's type and its number.
      byTitle.set(change.title.replace(/^[\w(),/!-]+: | \([#!]\d+\)$/g, ""), commit);
      if (change.number && !byNumber.has(change.number)) byNumber.set(change.number, commit);
    }
    if (!isBot(commit))
      for (const [, number] of commit.message.matchAll(CLOSED)) byClosed.set(`#${number}`, commit);
  }
}

/**
 * `changes` are all of the branch's, with their fixes. `culprits` are what the fixes name, which can be one
 * commit of a merged branch. Both are oldest first.
 */
export function traceFixes(history: BranchHistory, remotes: readonly string[]) {
  const { broughtBy } = history;
  const changes = new Map(
    history.changes.map((change): [string, TracedChange] => [change.head, { ...change, fixes: [] }]),
  );
  const culprits = new Map<string, TracedChange>();

  for (const { culprit, fix, words } of accusations(history, remotes)) {
    const [brought, mended] = [broughtBy.get(culprit.id), broughtBy.get(fix.id)];
    // What was mended before its own merge never reached the branch.
    if (!brought || !mended || brought === mended) continue;
    const named = culprit.id === brought.head ? brought : changeOf(culprit, brought.mergedAt);
    if (named && !culprits.has(named.head)) culprits.set(named.head, { ...named, fixes: [] });
    const title = fix.id === mended.head ? mended.title : fix.subject;
    for (const change of [culprits.get(culprit.id), changes.get(brought.head)]) {
      // A merge often repeats the words of a commit that it brings.
      if (!change || change.fixes.some(({ commit }) => broughtBy.get(commit) === mended)) continue;
      change.fixes.push({ commit: fix.id, title, mergedAt: mended.mergedAt, words });
      change.fixes.sort((a, b) => a.mergedAt - b.mergedAt);
    }
  }
  return {
    changes: [...changes.values()],
    culprits: [...culprits.values()].sort((a, b) => a.mergedAt - b.mergedAt),
  };
}
