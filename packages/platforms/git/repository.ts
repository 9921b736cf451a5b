import { messageOf, PermanentError } from "@riffle/engine/errors";
import { MAX_FILE_BYTES, type Repository, type TreeEntry } from "@riffle/engine/ports/repository";
import { entryKind } from "../objects/trees.ts";
import { readBlobs } from "./blobs.ts";
import { locate } from "./location.ts";
import { type Git, isObjectId, rawFields, readable, splitFields, tryGit } from "./process.ts";
import { sealedGit } from "./sealed.ts";

const REMEMBERED_TREES = 6;

/** The repository at or above `dir`, which may be bare or lack some blobs. */
export function gitRepository(dir: string): Repository {
  let git: Promise<Git> | undefined;
  return repositoryOn(() => {
    git ??= locate(dir).then(sealedGit);
    return git;
  });
}

export function repositoryOn(open: () => Git | Promise<Git>): Repository {
  const trees = new Map<string, Promise<Map<string, TreeEntry>>>();

  function treeOf(commit: string): Promise<Map<string, TreeEntry>> {
    const tree = trees.get(commit) ?? Promise.resolve(open()).then((git) => listTree(git, commit));
    trees.delete(commit);
    trees.set(commit, tree);
    for (const old of [...trees.keys()].slice(0, -REMEMBERED_TREES)) trees.delete(old);
    return tree;
  }

  return {
    historyDepth: 1000,
    async list(commit, folder, depth) {
      const prefix = folder && `${folder.replace(/\/$/, "")}/`;
      return [...(await treeOf(commit)).values()].filter(
        ({ path }) => path.startsWith(prefix) && (depth === "all" || !path.includes("/", prefix.length)),
      );
    },
    async read(commit, paths) {
      const files = new Map<string, Uint8Array>();
      if (paths.length === 0) return files;
      const tree = await treeOf(commit);
      const entries = [...new Set(paths)].flatMap((path) => tree.get(path) ?? []).filter(isReadable);
      for await (const { path, bytes } of readBlobs(await open(), entries)) files.set(path, bytes);
      return files;
    },
    async *stream(commit, wanted) {
      const entries = [...(await treeOf(commit)).values()].filter(
        (entry) => entry.kind === "file" && isReadable(entry) && wanted(entry.path, entry.size),
      );
      yield* readBlobs(await open(), entries);
    },
    async *readBlobs(files) {
      yield* readBlobs(await open(), files);
    },
    async differingPaths(from, to) {
      if (!isObjectId(from) || !isObjectId(to)) return undefined;
      const output = await tryGit(await open(), ["diff-tree", "-r", "-z", "--name-only", from, to], "latin1");
      return output === undefined ? undefined : splitFields(readable(output), "\0");
    },
    async ancestors(commit, limit) {
      if (!isObjectId(commit)) return [];
      const output = await tryGit(await open(), ["rev-list", "--no-merges", `--max-count=${limit}`, commit]);
      return splitFields(output ?? "", "\n");
    },
    async commitsTouching(commit, path, limit) {
      if (!isObjectId(commit)) return [];
      const log = [
        "log",
        "-z",
        "--no-show-signature",
        "--no-follow",
        "--format=%H %ct %B",
        `--max-count=${limit}`,
      ];
      const output = await tryGit(await open(), ["--literal-pathspecs", ...log, commit, "--", path]);
      return splitFields(output ?? "", "\0").map((record) => {
        const [id = "", seconds, ...words] = record.split(" ");
        return { id, date: new Date(Number(seconds) * 1000).toISOString(), message: words.join(" ").trim() };
      });
    },
    async touchedPaths(commits) {
      return touchedPaths(await open(), commits.filter(isObjectId));
    },
  };
}

function isReadable(entry: TreeEntry): entry is TreeEntry & { size: number } {
  return entry.size !== undefined && entry.size <= MAX_FILE_BYTES;
}

async function listTree(git: Git, commit: string): Promise<Map<string, TreeEntry>> {
  const entries = new Map<string, TreeEntry>();
  if (!isObjectId(commit)) return entries;
  const records = await rawFields(git, ["ls-tree", "-r", "-t", "-l", "-z", commit]).catch(
    async (error: unknown) => {
      // An unknown commit has no files. One whose folders cannot be listed must not pass for empty.
      if ((await tryGit(git, ["cat-file", "-e", commit])) === undefined) return [];
      throw new PermanentError(
        `the files of ${commit} cannot be listed (${messageOf(error)}): fetch them, or run git fsck`,
      );
    },
  );
  for (const record of records.map(readable)) {
    const tab = record.indexOf("\t");
    const [mode = "", , id = "", bytes] = record.slice(0, tab).split(/ +/);
    const path = record.slice(tab + 1);
    // The size is `-` for a folder or submodule, and `BAD` for a blob that the clone lacks.
    const size = Number(bytes);
    entries.set(path, { path, kind: entryKind(mode), id, size: Number.isNaN(size) ? undefined : size });
  }
  return entries;
}

async function touchedPaths(git: Git, commits: readonly string[]): Promise<Map<string, string[]>> {
  const touched = new Map<string, string[]>();
  if (commits.length === 0) return touched;
  const args = ["diff-tree", "--stdin", "--always", "--root", "-r", "-z", "--raw"];
  const fields = (await rawFields(git, args, `${commits.join("\n")}\n`)).map(readable).values();
  let paths: string[] = [];
  for (const field of fields) {
    if (field.startsWith(":")) paths.push(fields.next().value ?? "");
    else {
      paths = [];
      touched.set(field.trim(), paths);
    }
  }
  return touched;
}
