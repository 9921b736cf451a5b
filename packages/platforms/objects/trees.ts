import type { FileDiff } from "@riffle/engine/change/change";
import type { TreeEntry } from "@riffle/engine/ports/repository";

export interface GitEntry extends TreeEntry {
  /** Octal, as git prints it. */
  mode: string;
}

export type ListTree = (commit: string, folder: string, depth: "children" | "all") => Promise<GitEntry[]>;

const KINDS: Record<string, TreeEntry["kind"]> = {
  "40000": "folder",
  "120000": "symlink",
  "160000": "submodule",
};

export function entryKind(mode: string): TreeEntry["kind"] {
  return KINDS[Number(mode)] ?? "file";
}

export function gitEntry(path: string, mode: string, id: string, size?: number): GitEntry {
  return { path, mode, id, size, kind: entryKind(mode) };
}

/** `FileDiff.kind` for a file that has these modes, the newest first. A side that is absent has none. */
export function kindOfModes(...modes: (string | null | undefined)[]): FileDiff["kind"] {
  const kind = KINDS[Number(modes.find(Number))];
  return kind === "symlink" || kind === "submodule" ? kind : undefined;
}

interface EntryChange {
  path: string;
  before: GitEntry | undefined;
  after: GitEntry | undefined;
}

/** Every file that differs between two commits. It opens only the folders whose ids differ. */
export async function compareTrees(
  list: ListTree,
  from: string,
  to: string,
  folder = "",
): Promise<EntryChange[]> {
  const sides = await Promise.all([list(from, folder, "children"), list(to, folder, "children")]);
  const [olds, news] = sides.map((entries) => new Map(entries.map((entry) => [entry.path, entry])));

  async function filesOf(commit: string, entry: GitEntry | undefined) {
    if (entry?.kind !== "folder") return entry ? [entry] : [];
    return (await list(commit, entry.path, "all")).filter(({ kind }) => kind !== "folder");
  }

  async function compareEntry(path: string): Promise<EntryChange[]> {
    const [before, after] = [olds?.get(path), news?.get(path)];
    if (before?.id === after?.id && before?.mode === after?.mode) return [];
    if (before?.kind === "folder" && after?.kind === "folder") return compareTrees(list, from, to, path);
    if (before?.kind !== "folder" && after?.kind !== "folder") return [{ path, before, after }];
    const [removed, added] = await Promise.all([filesOf(from, before), filesOf(to, after)]);
    return [
      ...removed.map((entry) => ({ path: entry.path, before: entry, after: undefined })),
      ...added.map((entry) => ({ path: entry.path, before: undefined, after: entry })),
    ];
  }

  const paths = new Set(sides.flat().map(({ path }) => path));
  return (await Promise.all([...paths].map(compareEntry))).flat();
}
