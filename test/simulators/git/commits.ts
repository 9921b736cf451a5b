import type { Files } from "../simulator.ts";
import type { Objects } from "./objects.ts";
import { differences, type Edit, type Entry, editTree, find, MODE } from "./trees.ts";

export interface Commit {
  id: string;
  tree: string;
  parents: string[];
  message: string;
  time: number;
}

export function readCommit(objects: Objects, id: string): Commit {
  return objects.remember(`commit ${id}`, () => {
    const object = objects.get(id);
    if (object?.type !== "commit") throw new Error(`The simulated repository has no commit ${id}`);
    const text = object.body.toString();
    const header = text.slice(0, text.indexOf("\n\n"));
    return {
      id,
      tree: header.slice(5, 45),
      parents: [...header.matchAll(/^parent (\w+)/gm)].map((match) => match[1]!),
      message: text.slice(header.length + 2).trimEnd(),
      time: Number(/^committer .* (\d+) \S+$/m.exec(header)?.[1] ?? 0) * 1000,
    };
  });
}

export const entryAt = (objects: Objects, commit: string, path: string): Entry | undefined =>
  find(objects, readCommit(objects, commit).tree, path);

export const textAt = (objects: Objects, commit: string, path: string): string | undefined => {
  const entry = entryAt(objects, commit, path);
  return entry?.type === "blob" ? objects.get(entry.id)?.body.toString() : undefined;
};

/** A commit is a minute younger than its parents, so equal histories have equal ids on every run. */
export function writeCommit(objects: Objects, tree: string, parents: string[], message: string): string {
  const time = Math.max(1_700_000_000_000, ...parents.map((id) => readCommit(objects, id).time)) / 1000 + 60;
  const who = `Author <author@example.com> ${time} +0000`;
  const header = [
    `tree ${tree}`,
    ...parents.map((id) => `parent ${id}`),
    `author ${who}`,
    `committer ${who}`,
  ];
  return objects.add("commit", Buffer.from(`${header.join("\n")}\n\n${message}\n`));
}

export function commitFiles(
  objects: Objects,
  parent: string | undefined,
  files: Files,
  message: string,
): string {
  const blob = (mode: string, content: string | Uint8Array) => ({
    mode,
    id: objects.add("blob", Buffer.from(content)),
  });
  const edits = Object.entries(files).map(([path, content]): Edit => {
    if (content === null) return [path, undefined];
    if (typeof content === "string" || content instanceof Uint8Array) return [path, blob(MODE.file, content)];
    if ("submodule" in content) return [path, { mode: MODE.submodule, id: content.submodule }];
    return [
      path,
      "symlink" in content ? blob(MODE.symlink, content.symlink) : blob(MODE.executable, content.executable),
    ];
  });
  const tree = editTree(objects, parent && readCommit(objects, parent).tree, edits);
  return writeCommit(objects, tree, parent ? [parent] : [], message);
}

/** Ids of `head` and its ancestors, newest first, without those of `except`. */
export function history(objects: Objects, head: string, except?: string): string[] {
  return objects.remember(`history ${head} ${except}`, () => {
    if (objects.borrowed) {
      const range = except ? [head, `^${except}`] : [head];
      return objects
        .git(["rev-list", ...range])
        .toString()
        .split("\n")
        .filter(Boolean);
    }
    const hidden = new Set(except ? history(objects, except) : []);
    const seen = new Set([head]);
    for (const id of seen) for (const parent of readCommit(objects, id).parents) seen.add(parent);
    const time = (id: string) => readCommit(objects, id).time;
    return [...seen].filter((id) => !hidden.has(id)).sort((a, b) => time(b) - time(a));
  });
}

/** The part of `head`'s history that changed a path, or all of it when none is given. */
export function historyOf(objects: Objects, head: string, path: string | undefined): string[] {
  if (!path) return history(objects, head);
  const idAt = (commit: string | undefined) => commit && entryAt(objects, commit, path)?.id;
  return history(objects, head).filter((id) => {
    const [first, ...others] = readCommit(objects, id).parents;
    return [first, ...others].every((parent) => idAt(parent) !== idAt(id));
  });
}

export function readCommits(objects: Objects, ids: string[]): Commit[] {
  objects.load(ids);
  return ids.map((id) => readCommit(objects, id));
}

export function mergeBase(objects: Objects, a: string, b: string): string | undefined {
  return objects.remember(`merge-base ${a} ${b}`, () => {
    if (objects.borrowed) {
      try {
        return objects.git(["merge-base", a, b]).toString().trim();
      } catch {
        return undefined;
      }
    }
    const ancestors = new Set(history(objects, a));
    return history(objects, b).find((id) => ancestors.has(id));
  });
}

/** The tree of `onto` with the changes from `base` to `head`. */
export function mergeTrees(objects: Objects, base: string, onto: string, head: string): string {
  const [from, ours, theirs] = [base, onto, head].map((id) => readCommit(objects, id).tree) as [
    string,
    string,
    string,
  ];
  const changes = differences(objects, from, theirs).map((pair) => ({
    ...pair,
    path: (pair.after ?? pair.before)!.path,
  }));
  if (changes.every(({ path, before }) => find(objects, ours, path)?.id === before?.id)) {
    return editTree(
      objects,
      ours,
      changes.map(({ path, after }) => [path, after]),
    );
  }
  // `merge-tree` finds the base itself before git 2.40, so it gets two commits whose only ancestor is that base.
  const root = writeCommit(objects, from, [], "base");
  const sides = [ours, theirs].map((tree) => writeCommit(objects, tree, [root], "side"));
  const tree = objects
    .git(["merge-tree", "--write-tree", ...sides])
    .toString()
    .trim();
  const merged = objects.git(["diff-tree", "-r", "-z", ours, tree]).toString().split("\0");
  const edits: Edit[] = [];
  for (let at = 0; at + 1 < merged.length; at += 2) {
    const [, mode, , id, status] = merged[at]!.split(" ") as string[];
    if (status !== "D" && mode !== MODE.submodule)
      objects.add("blob", objects.git(["cat-file", "blob", id!]));
    edits.push([merged[at + 1]!, status === "D" ? undefined : { mode: mode!, id: id! }]);
  }
  return editTree(objects, ours, edits);
}
