import { memoized } from "../../text/memoized.ts";
import { folderOf, foldersAbove } from "../../text/paths.ts";
import type { Snapshot } from "../index/snapshot.ts";

/** 1 in the same folder, falling with each step up or down the tree. */
export function proximity(a: string, b: string): number {
  const [first, second] = [a.split("/"), b.split("/")];
  let shared = 0;
  while (shared < Math.min(first.length, second.length) - 1 && first[shared] === second[shared]) shared++;
  return 1 / (1 + (first.length + second.length - 2 - 2 * shared) / 3);
}

export const nearestFirst = (paths: readonly string[], to: string) =>
  paths
    .map((path) => ({ path, closeness: proximity(path, to) }))
    .sort((a, b) => b.closeness - a.closeness)
    .map(({ path }) => path);

/** At most `limit` of the paths, from the smallest folder around `to` that has as many. Cheap for any number. */
export function closestOf(paths: readonly string[], to: string, limit: number): readonly string[] {
  let outer = paths;
  for (const folder of foldersAbove(to).reverse()) {
    if (outer.length <= limit) break;
    const prefix = folder && `${folder}/`;
    const inner = outer.filter((path) => path.startsWith(prefix));
    if (inner.length <= limit) return [...new Set([...inner, ...outer.slice(0, limit)])].slice(0, limit);
    outer = inner;
  }
  return outer.slice(0, limit);
}

const NEIGHBOURHOOD_FILES = 6000;

const isSmall = memoized(
  ({ paths }: Snapshot) =>
    memoized((folder: string) => {
      const prefix = folder && `${folder}/`;
      return paths.filter((path) => path.startsWith(prefix)).length <= NEIGHBOURHOOD_FILES;
    }),
  new WeakMap(),
);

/**
 * Tests for the largest folder around a file that is no bigger than an ordinary repository. Searches that rest
 * on likeness alone stay inside it, so that they cost no more in a monorepo and skip its unrelated projects.
 */
export function neighbourhoodOf(snapshot: Snapshot, path: string): (other: string) => boolean {
  const folder = foldersAbove(path).reverse().find(isSmall(snapshot));
  if (folder === undefined) return (other) => folderOf(other) === folderOf(path);
  const prefix = folder && `${folder}/`;
  return (other) => other.startsWith(prefix);
}
