import { loadChange } from "@riffle/engine/change/load";
import { openSnapshot } from "@riffle/engine/context/index/open";
import { retrieveContext } from "@riffle/engine/context/retrieve";
import { surroundingsOf } from "@riffle/engine/context/surroundings";
import { Config } from "@riffle/engine/policy/config";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { memoryCache } from "./memory-cache.ts";
import { type Files, MemoryRepository } from "./memory-repository.ts";

/** A change to a repository in memory: its files, and the snapshot of its head. */
export async function changeTo(base: Files, change: Files = {}) {
  const repository = new MemoryRepository();
  const near = repository.commit(base);
  const commit = repository.commit(change, near);
  const { mask, isDenied } = createRedactor();
  const snapshot = await openSnapshot({ repository, cache: memoryCache(), commit, isDenied });
  const { files } = await loadChange(repository.diff(near, commit), repository);
  return { snapshot, files, mask };
}

/** Retrieves as a review does. `found` lists each snippet as `path: reason`. */
export async function retrieveFor(base: Files, change: Files, context = {}, extra = {}) {
  const { snapshot, files, mask } = await changeTo(base, change);
  const shown = new Map(
    await Promise.all(files.map(async (file) => [file.path, await surroundingsOf(file, snapshot)] as const)),
  );
  const settings = Config.parse({ context }).context;
  const result = await retrieveContext({ snapshot, files, shown, settings, mask, ...extra });
  return { ...result, found: result.snippets.map(({ path, reason }) => `${path}: ${reason}`).sort() };
}
