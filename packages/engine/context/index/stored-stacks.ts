import type { Cache } from "../../ports/cache.ts";
import { readManifest, writeManifest } from "./manifest.ts";
import { loadSegment, type Segment } from "./segment.ts";
import type { Stack } from "./stack.ts";

/** The sound stacks that `keys` name, loaded only as they are asked for. */
export async function* storedStacks(cache: Cache, keys: readonly string[]): AsyncGenerator<Stack> {
  const tried = new Set<string>();
  const loads = new Map<string, Promise<Segment | undefined>>();
  for (const key of new Set(keys)) {
    const manifest = await readManifest(cache, key);
    if (!manifest || tried.has(manifest.seal)) continue;
    tried.add(manifest.seal);
    for (const ref of manifest.segments) if (!loads.has(ref.id)) loads.set(ref.id, loadSegment(cache, ref));
    const segments = await Promise.all(manifest.segments.map(({ id }) => loads.get(id)));
    if (segments.every((segment) => segment !== undefined)) yield { commit: manifest.commit, segments };
  }
}

/** Called after the segments are stored, so a build that is killed leaves nothing that a reader would follow. */
export async function storeStack(
  cache: Cache,
  keys: readonly string[],
  { commit, segments }: Stack,
): Promise<void> {
  // A commit that the forge does not know yet lists as empty, which must not be remembered.
  if (segments.every(({ table }) => table.paths.length === 0)) return;
  const refs = segments.map(({ ref }) => ref);
  await Promise.all(keys.map((key) => writeManifest(cache, key, commit, refs)));
}
