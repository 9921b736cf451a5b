import { isThrottle } from "@riffle/engine/ports/deferrable";
import type { CommitSummary, Repository } from "@riffle/engine/ports/repository";
import pLimit from "p-limit";
import { PARALLEL_READS } from "./blobs.ts";

const COMMITS_PER_PAGE = 100;

/** Each commit costs a request against the forge's hourly limit, once. */
const HISTORY_DEPTH = 50;

export interface CommitQuery {
  page: number;
  size: number;
  path?: string;
}

export function forgeHistory(
  readPage: (commit: string, query: CommitQuery) => Promise<(CommitSummary & { parents: number })[]>,
  readPaths: (commit: string) => Promise<string[]>,
): Pick<Repository, "ancestors" | "touchedPaths" | "commitsTouching" | "historyDepth"> {
  return {
    historyDepth: HISTORY_DEPTH,
    async ancestors(commit, limit) {
      const ids: string[] = [];
      for (let page = 1; ids.length < limit; page++) {
        const commits = await readPage(commit, { page, size: COMMITS_PER_PAGE });
        ids.push(...commits.filter(({ parents }) => parents < 2).map(({ id }) => id));
        if (commits.length < COMMITS_PER_PAGE) break;
      }
      return ids.slice(0, limit);
    },
    async commitsTouching(commit, path, limit) {
      const commits = await readPage(commit, { page: 1, size: Math.min(limit, COMMITS_PER_PAGE), path });
      return commits.map(({ id, date, message }) => ({
        id,
        date: new Date(date).toISOString(),
        message: message.trim(),
      }));
    },
    /** After a throttle, the commits that were read before it. Later reads add the rest. */
    async touchedPaths(commits) {
      const touched = new Map<string, string[]>();
      await pLimit(PARALLEL_READS).map(commits, async (commit) => {
        try {
          touched.set(commit, await readPaths(commit));
        } catch (error) {
          if (!isThrottle(error)) throw error;
        }
      });
      return touched;
    },
  };
}
