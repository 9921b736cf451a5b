import { memoized } from "../../text/memoized.ts";
import { folderOf, foldersAbove } from "../../text/paths.ts";
import type { Snapshot } from "../index/snapshot.ts";

const MAX_FILES = 6000;

const isSmall = memoized(
  ({ paths }: Snapshot) =>
    memoized((folder: string) => {
      const prefix = folder && `${folder}/`;
      return paths.filter((path) => path.startsWith(prefix)).length <= MAX_FILES;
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
