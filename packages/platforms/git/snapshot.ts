import { existsSync } from "node:fs";
import { cp, lstat, readdir, realpath, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { FileDiff } from "@riffle/engine/change/change";
import { PermanentError } from "@riffle/engine/errors";
import { MAX_FILE_BYTES } from "@riffle/engine/ports/repository";
import { commitOnTop } from "./commits.ts";
import type { Location } from "./location.ts";
import { bytesOf, type Git, rawFields, readable, runGit, splitFields, tryGit } from "./process.ts";
import { blankGitDir } from "./sealed.ts";

/** The settings that describe the file system or say what the user keeps out of the repository. */
const CARRIED = "^core\\.(excludesfile|filemode|symlinks|ignorecase|precomposeunicode)$";

/** Under these filters the work tree holds what the repository must not: plain text, or a large file. */
const CONCEALING_FILTER = /crypt|^lfs$/;

export interface SnapshotOptions {
  /** Asked about each untracked file: Riffle's data and output are no part of the work. */
  isOwn?(path: string): boolean;
  /** Files and folders that can be read even if git ignores them, though they are then no part of the change. */
  readIgnored?: readonly string[];
}

export interface Snapshot {
  /** The work tree on top of the last commit, or that commit when they are equal. */
  commit: string;
  /** The same with `readIgnored`. */
  withIgnored: string;
  /** Changed files whose contents stay out of it. */
  withheld: FileDiff[];
  /** Files with staged content that the work tree no longer has. */
  stagedApart: string[];
}

/** The index on top of the last commit: what `git commit` would record now. */
export async function snapshotIndex(location: Location, sealed: Git, head: string): Promise<string> {
  const gitDir = blankGitDir(location.objectFormat);
  const git = { ...sealed, env: { ...sealed.env, GIT_DIR: gitDir } };
  try {
    await copyIndex(location, gitDir);
    const [unmerged] = await rawFields(git, ["ls-files", "-z", "--unmerged"]);
    if (unmerged) {
      const path = readable(unmerged.slice(unmerged.indexOf("\t") + 1));
      throw new PermanentError(`${path} has an unresolved conflict: stage it, or review without --staged`);
    }
    return await commitOnTop(sealed, (await runGit(git, ["write-tree", "--missing-ok"])).trim(), head);
  } finally {
    await rm(gitDir, { recursive: true, force: true });
  }
}

export async function snapshotWorkTree(
  location: Location & { root: string },
  sealed: Git,
  head: string,
  { isOwn, readIgnored = [] }: SnapshotOptions,
): Promise<Snapshot> {
  const { root } = location;
  const gitDir = blankGitDir(location.objectFormat);
  const git = { cwd: root, env: { ...sealed.env, GIT_DIR: gitDir, GIT_WORK_TREE: root } };
  const [settings] = await Promise.all([carriedSettings(location), copyIndex(location, gitDir)]);

  async function list(...options: string[]) {
    const listing = await rawFields(git, [
      ...settings,
      "ls-files",
      "-z",
      "-t",
      "--exclude-standard",
      ...options,
    ]);
    const entries = listing.map((record) => ({
      raw: record.slice(2),
      path: readable(record.slice(2)),
      untracked: record.startsWith("?"),
    }));
    // An untracked repository inside this one is listed as a folder.
    return entries.filter(
      ({ path, untracked }) => !untracked || !(path.endsWith("/") || isOwn?.(join(root, path))),
    );
  }

  async function commitWith(entries: readonly { raw: string }[]): Promise<string> {
    // Tracked paths, which are listed last, go first, so that a folder can take a removed file's name.
    const input = entries
      .map(({ raw }) => `${raw}\0`)
      .reverse()
      .join("");
    if (input)
      await runGit(
        git,
        [...settings, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"],
        bytesOf(input),
      );
    return commitOnTop(sealed, (await runGit(git, ["write-tree", "--missing-ok"])).trim(), head);
  }

  try {
    const [changed, staged, ignored] = await Promise.all([
      list("--modified", "--others"),
      rawFields(git, [
        "diff-index",
        "--cached",
        "-z",
        "--name-only",
        "--diff-filter=AMT",
        "--ita-invisible-in-index",
        head,
      ]).then((paths) => new Set(paths)),
      readIgnored.length > 0 ? list("--others", "--ignored", "--", ...readIgnored) : [],
    ]);
    const hidden = await unfitPaths(
      git,
      changed.map(({ raw }) => raw),
    );
    const commit = await commitWith(changed.filter(({ raw }) => !hidden.has(raw)));
    const withheld = changed
      .filter(({ raw }) => hidden.has(raw))
      .map(
        ({ path, untracked }): FileDiff => ({
          path,
          oldPath: path,
          status: untracked ? "added" : "modified",
          kind: "binary",
        }),
      );
    const stagedApart = changed.filter(({ raw }) => staged.has(raw)).map(({ path }) => path);
    const withIgnored = ignored.length > 0 ? await commitWith(ignored) : commit;
    return { commit, withIgnored, withheld, stagedApart };
  } finally {
    await rm(gitDir, { recursive: true, force: true });
  }
}

async function carriedSettings({ git }: Location): Promise<string[]> {
  const found = splitFields((await tryGit(git, ["config", "-z", "--get-regexp", CARRIED])) ?? "", "\0");
  // `input` stores LF, as a checkout with CRLF expects, and leaves alone a file that was committed with CRLF.
  const settings = [
    ...found.map((entry) => entry.replace("\n", "=")),
    "core.autocrlf=input",
    "core.safecrlf=false",
  ];
  return settings.flatMap((setting) => ["-c", setting]);
}

/** The index spares hashing unchanged files. Its time tells git which entries are too fresh to trust. */
async function copyIndex({ gitDir, commonDir }: Location, target: string): Promise<void> {
  const shared = (await readdir(gitDir)).filter((name) => name.startsWith("sharedindex."));
  const copies = [
    { from: await indexFile(gitDir), name: "index" },
    ...shared.map((name) => ({ from: join(gitDir, name), name })),
    ...["info/exclude", "info/attributes"].map((name) => ({ from: join(commonDir, name), name })),
  ].filter(({ from }) => existsSync(from));
  for (const { from, name } of copies) {
    await cp(from, join(target, name), { preserveTimestamps: true, dereference: true });
  }
}

/** `git commit -a` and `git commit FILE` give their hooks another index. A hook may review another repository. */
async function indexFile(gitDir: string): Promise<string> {
  const named = process.env.GIT_INDEX_FILE;
  const isOurs = named && existsSync(named) && (await realpath(dirname(named))) === (await realpath(gitDir));
  return isOurs ? resolve(named) : join(gitDir, "index");
}

/** Takes and gives raw names. */
async function unfitPaths(git: Git, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const [attributes, entries] = await Promise.all([
    runGit(git, ["check-attr", "-z", "--stdin", "filter"], bytesOf(`${paths.join("\0")}\0`)),
    Promise.all(
      paths.map((path) =>
        lstat(Buffer.concat([Buffer.from(`${git.cwd}/`), bytesOf(path)])).catch(() => undefined),
      ),
    ),
  ]);
  const fields = attributes.split("\0");
  return new Set(
    paths.filter((_, at) => {
      const entry = entries[at];
      return entry && (entry.size > MAX_FILE_BYTES || CONCEALING_FILTER.test(fields[at * 3 + 2] ?? ""));
    }),
  );
}
