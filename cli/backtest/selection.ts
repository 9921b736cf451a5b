import { basename } from "node:path";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { digest } from "@riffle/engine/text/digest";
import { readHistory } from "@riffle/eval/history/changes";
import { type TracedChange, traceFixes } from "@riffle/eval/history/culprits";
import type { CaseRow } from "@riffle/eval/history-cases";
import { locate, resolveCommit } from "@riffle/platforms/git/location";
import { type Git, tryGit } from "@riffle/platforms/git/process";
import { readRemotes } from "@riffle/platforms/git/remotes";
import { sealedGit } from "@riffle/platforms/git/sealed";
import { DAY } from "@riffle/runtime/clock";
import { parseSince } from "../options.ts";

export interface SelectionOptions {
  since?: string;
  branch: string;
  regressions?: boolean;
  limit: number;
}

export interface Selection {
  root: string;
  /** `owner/name` on its forge, or else the folder's name. */
  name: string;
  /** The repository's web page. */
  url: string | undefined;
  git: Git;
  branch: string;
  tip: string;
  isShallow: boolean;
  since: number | undefined;
  regressions: boolean;
  /** Every change of the branch. This and the next two lists are newest first. */
  merged: TracedChange[];
  /** Those that the options ask for. */
  changes: TracedChange[];
  /** Those of them that a run replays. */
  sample: TracedChange[];
}

const DEFAULT_DAYS = 90;
const NAMES_A_DEFECT = /\b(?:regress(?:ed|ions?)|broke|broken|bug|crash)/i;

/** By default no model reviews such a change. */
export const isDependencyUpdate = ({ author }: TracedChange) => /^(?:dependabot|renovate)\b/i.test(author);

/**
 * Regressions: the newest, and first those whose fix speaks of a defect. Otherwise by a hash of the commit, which
 * is as fair as a draw and hardly shifts as the days pass, so that a run can resume.
 */
function sampleOf(
  changes: readonly TracedChange[],
  { regressions, limit }: SelectionOptions,
): TracedChange[] {
  const rankOf = ({ head, fixes }: TracedChange) =>
    regressions
      ? Number(!fixes.some(({ title, words }) => NAMES_A_DEFECT.test(`${title} ${words}`)))
      : Number.parseInt(digest(head).slice(0, 12), 16);
  const ranked = changes
    .filter((change) => !isDependencyUpdate(change))
    .map((change) => ({ change, rank: rankOf(change) }))
    .sort((a, b) => a.rank - b.rank);
  const chosen = new Set(ranked.slice(0, limit).map(({ change }) => change));
  return changes.filter((change) => chosen.has(change));
}

export async function selectChanges(
  path: string,
  options: SelectionOptions,
  now: number,
): Promise<Selection> {
  const regressions = options.regressions ?? false;
  // Few changes are ever blamed, and many only months later.
  const usualStart = regressions ? undefined : now - DEFAULT_DAYS * DAY;
  const since = options.since === undefined ? usualStart : parseSince(options.since, now);
  const location = await locate(path);
  const git = sealedGit(location);
  const tip = await resolveCommit(location, options.branch);
  const [history, remotes, current] = await Promise.all([
    readHistory(git, tip),
    readRemotes(location.git),
    tryGit(location.git, ["symbolic-ref", "--quiet", "--short", "HEAD"]),
  ]);
  const traced = traceFixes(
    history,
    remotes.map(({ path }) => path),
  );
  const { mask } = createRedactor();
  const changes = (regressions ? traced.culprits : traced.changes)
    .filter(({ mergedAt }) => mergedAt >= (since ?? 0))
    .map((change) => ({
      ...change,
      title: mask(change.title),
      fixes: change.fixes.map((fix) => ({ ...fix, title: mask(fix.title), words: mask(fix.words) })),
    }))
    .reverse();
  const root = location.root ?? location.gitDir;
  return {
    root,
    git,
    tip,
    since,
    regressions,
    changes,
    name: remotes[0]?.path ?? basename(root, ".git"),
    url: remotes[0]?.url,
    branch: options.branch === "HEAD" ? (current?.trim() ?? "HEAD") : options.branch,
    isShallow: location.shallow,
    merged: traced.changes.toReversed(),
    sample: sampleOf(changes, options),
  };
}

/** `riffle eval --repos` finds the clone by this `repo`, in the folder above it. */
export function rowOf({ root }: Selection, { base, head, title, fixes }: TracedChange): CaseRow {
  const fix_sha = fixes.map(({ commit }) => commit);
  return { repo: basename(root), base_sha: base, head_sha: head, title, fix_sha, findings: null };
}
