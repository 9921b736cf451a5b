import * as z from "zod";
import { fileType } from "../../change/file-type.ts";
import { PermanentError } from "../../errors.ts";
import type { Cache } from "../../ports/cache.ts";
import { type DeferrableReads, isThrottle, type LimitedRepository } from "../../ports/deferrable.ts";
import type { TreeEntry } from "../../ports/repository.ts";
import { readCached, writeCached } from "../../text/cached-json.ts";
import { memoized } from "../../text/memoized.ts";
import { listingKey } from "./manifest.ts";

export interface IndexLimits {
  /** Files and bytes of text in one snapshot. Past either, the context narrows. */
  files: number;
  bytes: number;
  /** A larger file is data, whatever its name. */
  fileBytes: number;
  /** Files read one by one for an overlay. Past this, the archive is cheaper. */
  overlayFiles: number;
  /** Files read one by one because the archive hides or alters them. */
  hiddenFiles: number;
  /** Files around the change that are added to a narrowed snapshot. */
  neighbourFiles: number;
}

export const INDEX_LIMITS: IndexLimits = {
  files: 100_000,
  bytes: 1024 * 1024 * 1024,
  fileBytes: 2 * 1024 * 1024,
  overlayFiles: 300,
  hiddenFiles: 5000,
  neighbourFiles: 200,
};

const ListedFile = z.object({ path: z.string(), id: z.string(), size: z.number().optional() });
export type ListedFile = z.infer<typeof ListedFile>;

/** Where a snapshot's files come from and where its segments are kept. */
export interface Source {
  repository: LimitedRepository;
  cache: Cache;
  isDenied(path: string): boolean;
  limits: IndexLimits;
  /** The commit's regular files that pass `isIndexable`, or `undefined` while a rate limit holds the listing up. */
  tree(commit: string): Promise<ListedFile[] | undefined>;
}

const NEVER_LOADED = new Set<string>(["binary", "generated", "lock"]);

/** Decided by name alone, so these files leave no trace in a segment. */
export function isIndexable(path: string): boolean {
  return !NEVER_LOADED.has(fileType(path));
}

const indexableFiles = (entries: TreeEntry[]) =>
  entries.filter(({ kind, path }) => kind === "file" && isIndexable(path));

export function createSource(parts: Omit<Source, "tree">): Source {
  const { repository, cache } = parts;
  const list = async (commit: string) =>
    repository.deferrable
      ? listInPages(repository.deferrable, cache, commit)
      : indexableFiles(await repository.list(commit, "", "all"));
  return { ...parts, tree: memoized(list) };
}

const Listing = z.object({ pages: z.int(), files: z.array(ListedFile), next: z.string().optional() });

/** Goes on where the last job stopped. */
async function listInPages({ listPage }: DeferrableReads, cache: Cache, commit: string) {
  const key = listingKey(commit);
  const listing = (await readCached(cache, key, Listing)) ?? { pages: 0, files: [], next: undefined };
  const pagesBefore = listing.pages;
  let failure: unknown;
  try {
    while (listing.pages === 0 || listing.next !== undefined) {
      const { entries, next } = await listPage(commit, listing.next);
      for (const { path, id, size } of indexableFiles(entries)) listing.files.push({ path, id, size });
      listing.next = next;
      listing.pages++;
    }
  } catch (error) {
    failure = error;
  }
  if (failure instanceof PermanentError) {
    // The forge may be refusing the cursor itself.
    if (pagesBefore > 0) await writeCached(cache, key, { pages: 0, files: [] });
  } else if (listing.pages > pagesBefore && (listing.pages > 1 || failure)) {
    const byOtherJobs = (await readCached(cache, key, Listing))?.pages ?? 0;
    if (listing.pages > byOtherJobs) await writeCached(cache, key, listing);
  }
  if (failure && !isThrottle(failure)) throw failure;
  return failure ? undefined : listing.files;
}
