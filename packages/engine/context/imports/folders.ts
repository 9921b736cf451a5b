import { posix } from "node:path";
import type { Snapshot } from "../index/snapshot.ts";
import { memoized } from "../structure/memoized.ts";

/** The root folder is the empty string. */
export const folderOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf("/")));

export const fileNameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

export const joinPath = (...parts: string[]) => posix.join(".", ...parts).replace(/^\.\/?$|\/$/, "");

export const isBelow = (path: string, folder: string) => folder === "" || path.startsWith(`${folder}/`);

/** The folders that hold a path, nearest first, ending with the root. */
export function foldersAbove(path: string): string[] {
  const folder = folderOf(path);
  return folder === "" ? [""] : [folder, ...foldersAbove(folder)];
}

/** The closest file with one of these names, in the path's folder or above. */
export function nearestFile(snapshot: Snapshot, path: string, names: string[]): string | undefined {
  return foldersAbove(path)
    .flatMap((folder) => names.map((name) => (folder ? `${folder}/${name}` : name)))
    .find((candidate) => snapshot.has(candidate));
}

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

function groupedBy(keyOf: (path: string) => string) {
  const groupsOf = memoized((snapshot: Snapshot) => {
    const groups = new Map<string, string[]>();
    for (const path of snapshot.paths) {
      const key = keyOf(path);
      const group = groups.get(key);
      if (group) group.push(path);
      else groups.set(key, [path]);
    }
    return groups;
  }, new WeakMap());
  return (snapshot: Snapshot, key: string): readonly string[] => groupsOf(snapshot).get(key) ?? [];
}

export const filesInFolder = groupedBy(folderOf);
export const filesNamed = groupedBy(fileNameOf);

export function filesEndingIn(snapshot: Snapshot, suffix: string): string[] {
  return filesNamed(snapshot, fileNameOf(suffix)).filter((path) => `/${path}`.endsWith(`/${suffix}`));
}
