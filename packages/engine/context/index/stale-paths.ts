import { isIndexable, type Source } from "./source.ts";
import { absentPaths, blobIdOf, entriesOf, type Stack } from "./stack.ts";

/** The paths that must be read again for `stack` to stand for `commit` under the present deny list. */
export async function stalePaths(
  source: Source,
  stack: Stack,
  commit: string,
): Promise<string[] | undefined> {
  const allowedNow = absentPaths(stack.segments, "denied").filter((path) => !source.isDenied(path));
  if (stack.commit === commit) return allowedNow;
  const differing = await source.repository.differingPaths(stack.commit, commit);
  const changed = differing?.filter(isIndexable) ?? (await compareWithTree(source, stack, commit));
  return changed && [...new Set([...changed, ...allowedNow])];
}

async function compareWithTree(source: Source, stack: Stack, commit: string): Promise<string[] | undefined> {
  // A file that the archive hid and `commit` removes would go unnoticed, and return once the base is checked.
  if (stack.segments[0]?.ref.unfinished?.checked === false) return undefined;
  const files = await source.tree(commit);
  if (!files?.length) return undefined;
  const tree = new Set(files.map(({ path }) => path));
  const known = new Map([...entriesOf(stack.segments)].filter(([, { absence }]) => absence !== "removed"));
  const changed = files.filter(({ path, id }) => {
    const entry = known.get(path);
    return !entry || blobIdOf(entry) !== id;
  });
  return [...changed.map(({ path }) => path), ...[...known.keys()].filter((path) => !tree.has(path))];
}
