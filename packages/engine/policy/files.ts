import DataLoader from "dataloader";
import * as z from "zod";
import type { Cache } from "../ports/cache.ts";
import { findSecrets } from "../redaction/secrets.ts";
import { readCached, writeCached } from "../text/cached-json.ts";
import { Entry, type PolicyReader, readSourceFiles, SourceFile } from "./source-file.ts";

export interface FilesRequest {
  repository: PolicyReader;
  /** A commit of the trusted branch, or a work tree's id. */
  commit: string;
  cache?: Cache | undefined;
}

/** One commit's files. Each is asked of the repository once, and those asked for together share a request. */
export interface PolicyFiles {
  list(folder: string, depth: "children" | "all"): Promise<Entry[]>;
  /** Those of the paths that exist. */
  read(paths: readonly string[]): Promise<SourceFile[]>;
}

/** Cached unparsed, since every other tier of the policy can change while the commit stays. */
const Known = z.object({
  version: z.literal(1),
  listings: z.array(z.tuple([z.string(), z.array(Entry)])),
  files: z.array(z.tuple([z.string(), SourceFile.nullable()])),
});

/** `save` caches what was learned meanwhile. */
export async function openFiles({ repository, commit, cache }: FilesRequest) {
  const key = `policy-files/${commit}`;
  const known = cache && (await readCached(cache, key, Known));
  const listings = new Map(known?.listings);
  const files = new Map(known?.files);
  let hasNews = false;

  async function list(folder: string, depth: "children" | "all"): Promise<Entry[]> {
    const name = `${depth}:${folder}`;
    if (!listings.has(name)) {
      const entries = await repository.list(commit, folder, depth);
      listings.set(name, z.array(Entry).parse(entries));
      hasNews = true;
    }
    return listings.get(name) ?? [];
  }

  const loader = new DataLoader(async (paths: readonly string[]) => {
    const listed = new Map([...listings.values()].flat().map((entry) => [entry.path, entry]));
    const found = await readSourceFiles(paths, listed, {
      read: (batch) => repository.read(commit, batch),
      siblings: (folder) => list(folder, "children"),
    });
    for (const path of paths) files.set(path, null);
    for (const file of found) files.set(file.path, file);
    hasNews = true;
    return paths;
  });

  return {
    list,
    async read(paths: readonly string[]): Promise<SourceFile[]> {
      await Promise.all(paths.filter((path) => !files.has(path)).map((path) => loader.load(path)));
      return paths.flatMap((path) => files.get(path) ?? []);
    },
    async save(): Promise<void> {
      // An unknown commit lists as empty, and must not pass for one that has no policy from then on.
      if (!cache || !hasNews || !listings.get("children:")?.length) return;
      const storable = [...files].filter(([, file]) => !file || findSecrets(file.text).length === 0);
      await writeCached(cache, key, { version: 1, listings: [...listings], files: storable });
    },
  };
}
