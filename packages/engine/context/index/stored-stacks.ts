import type { Cache } from "../../ports/cache.ts";
import { readManifest, type SegmentRef, writeManifest } from "./manifest.ts";
import { loadSegment, type Segment } from "./segment.ts";
import type { Source } from "./source.ts";
import type { Stack } from "./stack.ts";

/** The sound stacks that `keys` name, loaded only as they are asked for. Those on an unfinished base come last. */
export async function* storedStacks(source: Source, keys: readonly string[]): AsyncGenerator<Stack> {
  const loads = new Map<string, Promise<Segment | undefined>>();
  async function* load({ commit, segments: refs }: { commit: string; segments: SegmentRef[] }) {
    const keyOf = (ref: SegmentRef) => JSON.stringify(ref);
    for (const ref of refs) if (!loads.has(keyOf(ref))) loads.set(keyOf(ref), loadSegment(source, ref));
    const segments = await Promise.all(refs.map((ref) => loads.get(keyOf(ref))));
    if (segments.every((segment) => segment !== undefined)) yield { commit, segments };
  }

  const tried = new Set<string>();
  const unfinished = [];
  for (const key of new Set(keys)) {
    const manifest = await readManifest(source.cache, key);
    if (!manifest || tried.has(manifest.seal)) continue;
    tried.add(manifest.seal);
    if (manifest.segments[0]?.unfinished) unfinished.push(manifest);
    else yield* load(manifest);
  }
  for (const manifest of unfinished) yield* load(manifest);
}

/** Called after the segments are stored, so a build that is killed leaves nothing that a reader would follow. */
export async function storeStack(
  cache: Cache,
  keys: readonly string[],
  { commit, segments }: Stack,
): Promise<void> {
  // A commit that the forge does not know yet lists as empty, which must not be remembered.
  if (segments.every(({ table, ref }) => table.paths.length === 0 && !ref.unfinished)) return;
  const refs = segments.map(({ ref }) => ref);
  await Promise.all(keys.map((key) => writeManifest(cache, key, commit, refs)));
}
