import * as z from "zod";
import { PermanentError, RetryableError } from "../../errors.ts";
import type { Cache } from "../../ports/cache.ts";
import type { Repository } from "../../ports/repository.ts";
import { readCached, writeCached } from "../../text/cached-json.ts";
import { digest } from "../../text/digest.ts";
import { type History, historyOf, MAX_COMMIT_PATHS } from "./history.ts";

interface HistoryRequest {
  repository: Repository;
  cache: Cache;
  /** The merge base: later commits could hold the answer, and the change's own say nothing new. */
  commit: string;
}

const Log = z.object({
  version: z.literal(1),
  commits: z.array(z.object({ id: z.string(), paths: z.array(z.string()) })),
});
type Commits = z.infer<typeof Log>["commits"];

/** What recent reads have learnt, whichever branch they were on. */
const KNOWN_KEY = "history/v1/known";
/** One page of a forge's list. Pushes fill it in over time, even where one read may cover less. */
const MIN_ANCESTORS = 100;
/** The share of `historyDepth` that a review may spend once anything is cached. */
const TOP_UP_SHARE = 0.05;

const logKey = (commit: string) => `history/v1/commits/${digest(commit)}`;

/** History only adjusts a ranking, so a source that fails to give it yields an empty one. */
export async function readCommitHistory(request: HistoryRequest): Promise<History> {
  const cached = await readCached(request.cache, logKey(request.commit), Log);
  const commits = cached?.commits ?? (await readLog(request, TOP_UP_SHARE).catch(noCommits));
  return historyOf(commits.map(({ paths }) => paths));
}

function noCommits(error: unknown): Commits {
  if (error instanceof RetryableError || error instanceof PermanentError) return [];
  throw error;
}

/** Follows a push to the default branch, so that changes which start from it spend no request on history. */
export async function refreshHistory(request: HistoryRequest): Promise<void> {
  await readLog(request, 1);
}

async function readLog({ repository, cache, commit }: HistoryRequest, share: number): Promise<Commits> {
  const { historyDepth } = repository;
  const depth = Math.max(historyDepth, MIN_ANCESTORS);
  const [ancestors, stored] = await Promise.all([
    repository.ancestors(commit, depth),
    readCached(cache, KNOWN_KEY, Log),
  ]);
  const known = new Map(stored?.commits.map(({ id, paths }) => [id, paths]));

  const allowed = stored ? Math.ceil(historyDepth * share) : historyDepth;
  const unread = ancestors.filter((id) => !known.has(id)).slice(0, allowed);
  const touched = unread.length > 0 ? await repository.touchedPaths(unread) : [];
  for (const [id, paths] of touched) known.set(id, paths.length > MAX_COMMIT_PATHS ? [] : paths);

  const logOf = (ids: string[]) =>
    ids.filter((id) => known.has(id)).map((id) => ({ id, paths: known.get(id) ?? [] }));
  const commits = logOf(ancestors);
  const remembered = logOf([...new Set([...ancestors, ...known.keys()])]).slice(0, 3 * depth);
  await Promise.all([
    writeCached(cache, logKey(commit), { version: 1, commits }),
    unread.length > 0 && writeCached(cache, KNOWN_KEY, { version: 1, commits: remembered }),
  ]);
  return commits;
}
