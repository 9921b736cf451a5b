import { folderOf } from "../../text/paths.ts";
import { blobId } from "./blob-id.ts";
import { SegmentWriter } from "./segment-writer.ts";
import { isIndexable, type Source } from "./source.ts";
import { absentPaths, blobIdOf, entriesOf, readEntries, type Stack } from "./stack.ts";
import { blobIdAt } from "./table.ts";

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

/**
 * `stack` with `paths` as they are at `commit`. Its lowest `keep` segments stay, and the others are folded
 * into the new one. `undefined` when one of those is damaged.
 */
export async function overlay(
  source: Source,
  stack: Stack,
  commit: string,
  paths: readonly string[],
  keep: number,
): Promise<Stack | undefined> {
  const [base] = stack.segments;
  if (!base || paths.length === 0) return { commit, segments: stack.segments };

  const carried = entriesOf(stack.segments.slice(keep));
  for (const path of paths) carried.delete(path);
  const texts = await readEntries([...carried.values()].filter(({ absence }) => !absence));
  if (!texts) return undefined;
  const writer = new SegmentWriter(source);
  for (const [path, entry] of carried) {
    const bytes = texts.get(path);
    if (bytes && !source.isDenied(path)) writer.add(path, blobIdOf(entry), bytes);
    else writer.leaveOut(path, entry.absence ?? "denied", blobIdOf(entry));
  }

  const contents = await readRegularFiles(
    source,
    commit,
    paths.filter((path) => !source.isDenied(path)),
  );
  const anyId = blobIdAt(base.table, 0) || commit;
  for (const path of paths.toSorted()) {
    const bytes = contents.get(path);
    if (bytes) writer.add(path, blobId(bytes, anyId), bytes);
    else writer.leaveOut(path, source.isDenied(path) ? "denied" : "removed");
  }
  return { commit, segments: [...stack.segments.slice(0, keep), await writer.store()] };
}

/** Reading a symbolic link yields one unfinished line, so only folders with such a file need listing. */
async function readRegularFiles({ repository }: Source, commit: string, paths: readonly string[]) {
  const contents = new Map(paths.length > 0 ? await repository.read(commit, paths) : []);
  const doubtful = [...contents].filter(
    ([, bytes]) => bytes.length > 0 && bytes.length < 4096 && !bytes.includes(0x0a),
  );
  const folders = new Set(doubtful.map(([path]) => folderOf(path)));
  for (const folder of folders) {
    for (const { path, kind } of await repository.list(commit, folder, "children")) {
      if (kind !== "file") contents.delete(path);
    }
  }
  return contents;
}
