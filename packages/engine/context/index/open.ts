import { posix } from "node:path";
import { PermanentError } from "../../errors.ts";
import type { Cache } from "../../ports/cache.ts";
import type { Repository } from "../../ports/repository.ts";
import { buildBase, continueBase } from "./base.ts";
import { commitKey, continuedKey, LAST_BUILT_KEY, TIP_KEY } from "./manifest.ts";
import { overlay, stalePaths } from "./overlay.ts";
import type { Segment } from "./segment.ts";
import type { Snapshot } from "./snapshot.ts";
import { createSource, INDEX_LIMITS, type IndexLimits, type Source } from "./source.ts";
import { absentPaths, type Stack } from "./stack.ts";
import { storedStacks, storeStack } from "./stored-stacks.ts";
import { viewOf } from "./view.ts";

interface SnapshotRequest {
  repository: Repository;
  cache: Cache;
  commit: string;
  /** The merge base. A new snapshot is built there, where other changes can share it. */
  near?: string | undefined;
  isDenied(path: string): boolean;
  limits?: Partial<IndexLimits> | undefined;
}

/** Segments that stay under a new overlay: the base and, for a change, the default branch's overlay. */
const KEPT_FOR_CHANGE = 2;
const KEPT_FOR_BRANCH = 1;

export async function openSnapshot(request: SnapshotRequest): Promise<Snapshot> {
  const { commit, near = commit } = request;
  const source = sourceOf(request);
  const keys = [commitKey(commit), commitKey(near), TIP_KEY, LAST_BUILT_KEY];
  const finish = (stack: Stack) => addNeighbours(source, stack, near);
  const rebuild = async () => finish(await build(source, commit, near));

  const found = await advanceAny(source, storedStacks(source, keys), commit, KEPT_FOR_CHANGE);
  const stack = found && (await continued(source, found));
  return viewOf(source, await (stack ? finish(stack) : rebuild()), rebuild);
}

/** Follows a push to the default branch, so that changes which start from it find a snapshot ready. */
export async function refreshSnapshot(request: Omit<SnapshotRequest, "near">): Promise<Snapshot> {
  const { commit } = request;
  const source = sourceOf(request);
  const keys = [commitKey(commit), TIP_KEY, LAST_BUILT_KEY];
  const rebuild = () => build(source, commit, commit);

  const found = await advanceAny(source, storedStacks(source, keys), commit, KEPT_FOR_BRANCH);
  const kept = found && !needsNewBase(source, found) ? await continued(source, found) : undefined;
  const stack = kept ?? (await rebuild());
  await storeStack(source.cache, [TIP_KEY], stack);
  return viewOf(source, stack, rebuild);
}

function sourceOf({ repository, cache, isDenied, limits }: SnapshotRequest): Source {
  return createSource({ repository, cache, isDenied, limits: { ...INDEX_LIMITS, ...limits } });
}

/** Brings the first stack that is close enough to `commit`. */
async function advanceAny(
  source: Source,
  stacks: AsyncIterable<Stack> | Stack[],
  commit: string,
  keep: number,
) {
  for await (const stack of stacks) {
    const stale = await stalePaths(source, stack, commit);
    if (!stale || stale.length > source.limits.overlayFiles) continue;
    if (stack.commit === commit && stale.length === 0) return stack;
    const advanced = await overlay(source, stack, commit, stale, keep);
    if (!advanced) continue;
    await storeStack(source.cache, [commitKey(commit)], advanced);
    return advanced;
  }
  return undefined;
}

async function build(source: Source, commit: string, near: string): Promise<Stack> {
  const stack = { commit: near, segments: [await buildBase(source, near)] };
  await storeStack(source.cache, [commitKey(near), LAST_BUILT_KEY], stack);
  if (near === commit) return stack;
  return (await advanceAny(source, [stack], commit, KEPT_FOR_CHANGE)) ?? build(source, commit, commit);
}

/**
 * Goes on with a base that a rate limit cut short. The overlays hold exact differences from its commit, and stay.
 * `undefined` when it can never be finished, as after a force push that removed its commit.
 */
async function continued(source: Source, stack: Stack): Promise<Stack | undefined> {
  const [first, ...overlays] = stack.segments;
  const commit = first?.ref.unfinished?.commit;
  if (!first || !commit) return stack;
  let base = first;
  for await (const { segments } of storedStacks(source, [continuedKey(commit)])) base = segments[0] ?? base;
  let further: Segment | undefined;
  try {
    further = await continueBase(source, base);
  } catch (error) {
    if (error instanceof PermanentError) return undefined;
    throw error;
  }
  if (further)
    await storeStack(source.cache, [continuedKey(commit), LAST_BUILT_KEY], { commit, segments: [further] });
  const improved = { commit: stack.commit, segments: [further ?? base, ...overlays] };
  if (further || base !== first) await storeStack(source.cache, [commitKey(stack.commit)], improved);
  return improved;
}

/** The overlay has grown costly to fold, or the base holds text that has been denied since. */
function needsNewBase(source: Source, { segments: [base, ...overlays] }: Stack): boolean {
  const overlaid = overlays.reduce((sum, { table }) => sum + table.paths.length, 0);
  const withText = base?.table.paths.slice(0, base.table.sizes.length) ?? [];
  return overlaid > 4 * source.limits.overlayFiles || withText.some((path) => source.isDenied(path));
}

/** A narrowed snapshot gets back the files that share a folder with the change. */
async function addNeighbours(source: Source, stack: Stack, near: string): Promise<Stack> {
  const omitted = [...absentPaths(stack.segments, "omitted"), ...absentPaths(stack.segments, "deferred")];
  if (omitted.length === 0 || near === stack.commit) return stack;
  const changed = (await source.repository.differingPaths(near, stack.commit)) ?? [];
  const folders = new Set(changed.map((path) => posix.dirname(path)));
  const neighbours = omitted
    .filter((path) => folders.has(posix.dirname(path)))
    .slice(0, source.limits.neighbourFiles);
  return (await overlay(source, stack, stack.commit, neighbours, stack.segments.length)) ?? stack;
}
