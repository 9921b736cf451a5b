import { foldersAbove } from "../../text/paths.ts";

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
