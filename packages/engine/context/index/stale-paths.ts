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
  const tree = await source.tree(commit);
  if (tree.size === 0) return undefined;
  const known = new Map([...entriesOf(stack.segments)].filter(([, { absence }]) => absence !== "removed"));
  const changed = [...tree.values()].filter(({ path, id }) => {
    const entry = known.get(path);
    return !entry || blobIdOf(entry) !== id;
  });
  return [...changed.map(({ path }) => path), ...[...known.keys()].filter((path) => !tree.has(path))];
}
