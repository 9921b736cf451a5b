import { fileType } from "../../change/file-type.ts";
import type { Cache } from "../../ports/cache.ts";
import type { Repository, TreeEntry } from "../../ports/repository.ts";
import { memoized } from "../../text/memoized.ts";
import type { IndexLimits } from "./limits.ts";

/** Where a snapshot's files come from and where its segments are kept. */
export interface Source {
  repository: Repository;
  cache: Cache;
  isDenied(path: string): boolean;
  limits: IndexLimits;
  /** The commit's regular files that pass `isIndexable`. Listed once for each commit. */
  tree(commit: string): Promise<Map<string, TreeEntry>>;
}

const NEVER_LOADED = new Set<string>(["binary", "generated", "lock"]);

/** Decided by name alone, so these files leave no trace in a segment. */
export function isIndexable(path: string): boolean {
  return !NEVER_LOADED.has(fileType(path));
}

export function createSource(parts: Omit<Source, "tree">): Source {
  const list = async (commit: string) => {
    const entries = await parts.repository.list(commit, "", "all");
    const files = entries.filter((entry) => entry.kind === "file" && isIndexable(entry.path));
    return new Map(files.map((entry) => [entry.path, entry]));
  };
  return { ...parts, tree: memoized(list) };
}
