import { type FileDiff, touchedPaths } from "@riffle/engine/change/change";
import { RetryableError } from "@riffle/engine/errors";
import type { ForgeChange } from "../forge.ts";
import { compareTrees, kindOfModes, type ListTree } from "./trees.ts";

/** Git reports a file that became a link, or the reverse, as a removal and an addition of one path. */
export function mergeTypeChanges(files: readonly FileDiff[]): FileDiff[] {
  const byPath = new Map<string, FileDiff>();
  for (const file of files) {
    const twin = byPath.get(file.path);
    const { path, kind } = twin && file.status === "removed" ? twin : file;
    byPath.set(path, twin ? { path, oldPath: path, status: "modified", kind } : file);
  }
  return [...byPath.values()];
}

/** A forge's route for a change's files takes no commit: it follows the head. Call this after its last page. */
export function requireSameHead(before: ForgeChange, after: ForgeChange): void {
  if (after.head !== before.head)
    throw new RetryableError("a new commit arrived while the files were being read");
}

/** Past a forge's cap, the trees say which files changed. Its own list adds patches and inexact renames. */
export async function completeFromTrees(
  listed: readonly FileDiff[],
  list: ListTree,
  base: string,
  head: string,
): Promise<FileDiff[]> {
  const changes = await compareTrees(list, base, head);
  const changed = new Set(changes.map(({ path }) => path));
  const known = listed.filter(({ path, oldPath }) => changed.has(path) && changed.has(oldPath));
  const covered = new Set(touchedPaths(known));
  const missing = changes.filter(({ path }) => !covered.has(path));

  const removedById = new Map(
    missing.flatMap(({ path, before, after }) => (after ? [] : [[before?.id, path]])),
  );
  const renamedAway = new Set<string>();
  const rest = missing.map(({ path, before, after }): FileDiff => {
    const kind = kindOfModes(after?.mode, before?.mode);
    const oldPath = before ? undefined : removedById.get(after?.id);
    if (oldPath === undefined) {
      return { path, oldPath: path, kind, status: before ? (after ? "modified" : "removed") : "added" };
    }
    removedById.delete(after?.id);
    renamedAway.add(oldPath);
    return { path, oldPath, kind, status: "renamed" };
  });
  return [...known, ...rest.filter(({ path }) => !renamedAway.has(path))];
}
