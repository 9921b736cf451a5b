import { groupBy } from "../../text/group-by.ts";
import { memoized } from "../../text/memoized.ts";
import { fileNameOf, folderOf, foldersAbove } from "../../text/paths.ts";
import type { Snapshot } from "../index/snapshot.ts";

/** The closest file with one of these names, in the path's folder or above. */
export function nearestFile(snapshot: Snapshot, path: string, names: string[]): string | undefined {
  return foldersAbove(path)
    .flatMap((folder) => names.map((name) => (folder ? `${folder}/${name}` : name)))
    .find((candidate) => snapshot.has(candidate));
}

function groupedBy(keyOf: (path: string) => string) {
  const groupsOf = memoized((snapshot: Snapshot) => groupBy(snapshot.paths, keyOf), new WeakMap());
  return (snapshot: Snapshot, key: string): readonly string[] => groupsOf(snapshot).get(key) ?? [];
}

export const filesInFolder = groupedBy(folderOf);
export const filesNamed = groupedBy(fileNameOf);

export function filesEndingIn(snapshot: Snapshot, suffix: string): string[] {
  return filesNamed(snapshot, fileNameOf(suffix)).filter((path) => `/${path}`.endsWith(`/${suffix}`));
}
