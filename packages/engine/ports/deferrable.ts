import { RetryableError } from "../errors.ts";
import type { Repository, TreeEntry } from "./repository.ts";

export interface TreePage {
  entries: TreeEntry[];
  /** The cursor of the next page, if there is one. It stays valid from job to job. */
  next?: string | undefined;
}

/** For work that a later job can go on with. These reads never wait for a rate limit, and stop short of it. */
export interface DeferrableReads extends Pick<Repository, "read"> {
  /** A page of the commit's whole tree. An unknown commit has one empty page. */
  listPage(commit: string, cursor: string | undefined): Promise<TreePage>;
}

/** A source that limits requests also offers reads that can be put off. */
export type LimitedRepository = Repository & { deferrable?: DeferrableReads };

export function isThrottle(error: unknown): error is RetryableError & { retryAfterMs: number } {
  return error instanceof RetryableError && error.retryAfterMs !== undefined;
}
