// The repository under test: one real project, filled up to a number of files with those of the other clones.
import "../../offline.ts";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Repository, TreeEntry } from "@riffle/engine/ports/repository";
import { gitRepository } from "@riffle/platforms/git/repository";
import { storeCache } from "@riffle/runtime/store/cache";
import { diskStore } from "@riffle/runtime/store/disk";
import { cloneNames, cloneOf, git } from "../support/clones.ts";
import { positionals } from "../support/options.ts";

const PROJECT = "google-gemini/gemini-cli";

export const [folder, fileCount, argument] = positionals as [string, string, string];
export const project = cloneOf(PROJECT);
mkdirSync(folder, { recursive: true });

export const cacheIn = (name: string) =>
  storeCache(diskStore({ data: folder, cache: join(folder, name) }), { forge: "local", id: "1" });

export const report = (result: unknown) => console.log(JSON.stringify(result));

/** The project as a forge offers it: without git's blobs at hand, the index has to store the text. */
export const onForge: Repository = { ...gitRepository(project), readBlobs: undefined };

const filesOf = async (repository: Repository, commit: string) =>
  (await repository.list(commit, "", "all")).filter(
    ({ kind, size }) => kind === "file" && size !== undefined && size < 2 ** 23,
  );

export async function filledRepository(): Promise<Repository> {
  const others = cloneNames()
    .filter((name) => name !== PROJECT)
    .sort();
  const fillers: { prefix: string; repository: Repository; head: string; entries: TreeEntry[] }[] = [];
  let room = Number(fileCount) - (await filesOf(onForge, git(project, "rev-parse", "HEAD"))).length;
  for (let n = 0; room > 0; n++) {
    const clone = cloneOf(others[n % others.length]!);
    const [repository, head] = [gitRepository(clone), git(clone, "rev-parse", "HEAD")];
    const entries = (await filesOf(repository, head)).slice(0, room);
    fillers.push({ prefix: `others/${n}/`, repository, head, entries });
    room -= entries.length;
  }
  const added = fillers.flatMap(({ prefix, entries }) =>
    entries.map((entry) => ({ ...entry, path: prefix + entry.path })),
  );
  return {
    ...onForge,
    list: async (commit, at, depth) =>
      depth === "all" ? [...(await filesOf(onForge, commit)), ...added] : onForge.list(commit, at, depth),
    async *stream(commit, wanted) {
      yield* onForge.stream(commit, wanted);
      for (const { prefix, repository, head, entries } of fillers) {
        const paths = new Set(entries.map(({ path }) => path));
        for await (const { path, bytes } of repository.stream(
          head,
          (path, size) => paths.has(path) && wanted(prefix + path, size),
        )) {
          yield { path: prefix + path, bytes };
        }
      }
    },
  };
}
