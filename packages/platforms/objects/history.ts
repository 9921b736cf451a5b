import type { Repository } from "@riffle/engine/ports/repository";
import pLimit from "p-limit";
import { PARALLEL_READS } from "./blobs.ts";

export const COMMITS_PER_PAGE = 100;

/** Each commit costs a request against the forge's hourly limit, once. */
const HISTORY_DEPTH = 50;

export function forgeHistory(
  readPage: (commit: string, page: number) => Promise<{ id: string; parents: number }[]>,
  readPaths: (commit: string) => Promise<string[]>,
): Pick<Repository, "ancestors" | "touchedPaths" | "historyDepth"> {
  return {
    historyDepth: HISTORY_DEPTH,
    async ancestors(commit, limit) {
      const ids: string[] = [];
      for (let page = 1; ids.length < limit; page++) {
        const commits = await readPage(commit, page);
        ids.push(...commits.filter(({ parents }) => parents < 2).map(({ id }) => id));
        if (commits.length < COMMITS_PER_PAGE) break;
      }
      return ids.slice(0, limit);
    },
    async touchedPaths(commits) {
      const read = async (commit: string) => [commit, await readPaths(commit)] as const;
      return new Map(await pLimit(PARALLEL_READS).map(commits, read));
    },
  };
}
