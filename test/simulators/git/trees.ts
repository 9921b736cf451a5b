import type { Objects } from "./objects.ts";

export const MODE = {
  file: "100644",
  executable: "100755",
  symlink: "120000",
  submodule: "160000",
  folder: "040000",
};

export interface Entry {
  path: string;
  mode: string;
  type: "blob" | "tree" | "commit";
  id: string;
}

export function entryOf(path: string, mode: string, id: string): Entry {
  return {
    path,
    mode,
    id,
    type: mode === MODE.folder ? "tree" : mode === MODE.submodule ? "commit" : "blob",
  };
}

/** One folder's entries, by name. */
export function children(objects: Objects, tree: string): Map<string, Entry> {
  return objects.remember(`children ${tree}`, () => {
    const { body } = objects.get(tree)!;
    const entries = new Map<string, Entry>();
    for (let at = 0; at < body.length; ) {
      const space = body.indexOf(" ", at);
      const end = body.indexOf(0, space);
      const name = body.toString("utf8", space + 1, end);
      const mode = body.toString("latin1", at, space).padStart(6, "0");
      entries.set(name, entryOf(name, mode, body.toString("hex", end + 1, end + 21)));
      at = end + 21;
    }
    return entries;
  });
}

/** Everything below a tree, folders included, one level after another. */
export function descendants(objects: Objects, tree: string): Entry[] {
  return objects.remember(`descendants ${tree}`, () => {
    const all: Entry[] = [];
    for (let level = [entryOf("", MODE.folder, tree)]; level.length > 0; ) {
      objects.load(level.map(({ id }) => id));
      const entries = level.flatMap((folder) =>
        [...children(objects, folder.id).values()].map((entry) => below(folder.path, entry)),
      );
      for (const entry of entries) all.push(entry);
      level = entries.filter(({ type }) => type === "tree");
    }
    return all;
  });
}

export const below = (folder: string, entry: Entry) =>
  folder ? { ...entry, path: `${folder}/${entry.path}` } : entry;

export function find(objects: Objects, tree: string, path: string): Entry | undefined {
  let entry: Entry | undefined = entryOf("", MODE.folder, tree);
  for (const name of path.split("/").filter(Boolean)) {
    entry = entry?.type === "tree" ? children(objects, entry.id).get(name) : undefined;
  }
  return entry && { ...entry, path };
}

export type Edit = [path: string, entry: { mode: string; id: string } | undefined];

export function editTree(objects: Objects, tree: string | undefined, edits: Edit[]): string {
  const entries = new Map(tree ? children(objects, tree) : []);
  const folders = new Map<string, Edit[]>();
  for (const [path, entry] of edits) {
    const [name, ...rest] = path.split("/") as [string, ...string[]];
    if (rest.length > 0) {
      if (!folders.has(name)) folders.set(name, []);
      folders.get(name)!.push([rest.join("/"), entry]);
    } else if (entry) entries.set(name, entryOf(name, entry.mode, entry.id));
    else entries.delete(name);
  }
  for (const [name, inner] of folders) {
    const old = entries.get(name)?.type === "tree" ? entries.get(name)!.id : undefined;
    const id = editTree(objects, old, inner);
    if (objects.get(id)!.body.length > 0) entries.set(name, entryOf(name, MODE.folder, id));
    else if (old) entries.delete(name);
  }
  // Git sorts by bytes, and a folder as if its name ended in a slash.
  const records = [...entries.values()]
    .map((entry) => ({ entry, key: Buffer.from(entry.type === "tree" ? `${entry.path}/` : entry.path) }))
    .sort((a, b) => Buffer.compare(a.key, b.key))
    .flatMap(({ entry }) => [
      Buffer.from(`${Number(entry.mode)} ${entry.path}\0`),
      Buffer.from(entry.id, "hex"),
    ]);
  return objects.add("tree", Buffer.concat(records));
}

export interface Difference {
  before: Entry | undefined;
  after: Entry | undefined;
}

/** The files that differ, with no rename detection. */
export function differences(objects: Objects, from?: string, to?: string, folder = ""): Difference[] {
  if (from === to) return [];
  const [old, next] = [from, to].map((tree) => (tree ? children(objects, tree) : new Map<string, Entry>()));
  const names = [...new Set([...old!.keys(), ...next!.keys()])].sort();
  const changed = names
    .map((name) => [old!.get(name), next!.get(name)].map((entry) => entry && below(folder, entry)))
    .filter(([a, b]) => a?.id !== b?.id || a?.mode !== b?.mode);
  objects.load(changed.flat().flatMap((entry) => (entry?.type === "tree" ? [entry.id] : [])));
  return changed.flatMap((pair) => {
    const [before, after] = pair.map((entry) => (entry?.type === "tree" ? undefined : entry));
    const [a, b] = pair.map((entry) => (entry?.type === "tree" ? entry.id : undefined));
    const inner = differences(objects, a, b, (pair[0] ?? pair[1])!.path);
    return before || after ? [{ before, after }, ...inner] : inner;
  });
}
