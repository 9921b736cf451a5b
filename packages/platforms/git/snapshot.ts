import { existsSync } from "node:fs";
import { cp, lstat, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { FileDiff } from "@riffle/engine/change/change";
import { MAX_FILE_BYTES } from "@riffle/engine/ports/repository";
import { writeCommit } from "./commits.ts";
import type { Location } from "./location.ts";
import { type Git, runGit, splitFields, tryGit } from "./process.ts";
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
  const [settings, headTree] = await Promise.all([
    carriedSettings(location),
    runGit(sealed, ["rev-parse", `${head}^{tree}`]),
    copyIndex(location, gitDir),
  ]);

  async function list(...options: string[]) {
    const listing = await runGit(git, [
      ...settings,
      "ls-files",
      "-z",
      "-t",
      "--exclude-standard",
      ...options,
    ]);
    const entries = splitFields(listing, "\0").map((record) => ({
      path: record.slice(2),
      untracked: record.startsWith("?"),
    }));
    // An untracked repository inside this one is listed as a folder.
    return entries.filter(
      ({ path, untracked }) => !untracked || !(path.endsWith("/") || isOwn?.(join(root, path))),
    );
  }

  async function commitWith(entries: readonly { path: string }[]): Promise<string> {
    // Tracked paths, which are listed last, go first, so that a folder can take a removed file's name.
    const input = entries
      .map(({ path }) => `${path}\0`)
      .reverse()
      .join("");
    if (input)
      await runGit(
        git,
        [...settings, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"],
        input,
      );
    const tree = await runGit(git, ["write-tree", "--missing-ok"]);
    return tree === headTree ? head : writeCommit(sealed, tree.trim(), head);
  }

  try {
    const [changed, ignored] = await Promise.all([
      list("--modified", "--others"),
      readIgnored.length > 0 ? list("--others", "--ignored", "--", ...readIgnored) : [],
    ]);
    const hidden = await unfitPaths(
      git,
      changed.map(({ path }) => path),
    );
    const commit = await commitWith(changed.filter(({ path }) => !hidden.has(path)));
    const withheld = changed
      .filter(({ path }) => hidden.has(path))
      .map(
        ({ path, untracked }): FileDiff => ({
          path,
          oldPath: path,
          status: untracked ? "added" : "modified",
          kind: "binary",
        }),
      );
    return { commit, withIgnored: ignored.length > 0 ? await commitWith(ignored) : commit, withheld };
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
  const indexes = (await readdir(gitDir)).filter((name) => /^(index$|sharedindex\.)/.test(name));
  const copies = [
    ...indexes.map((name) => ({ from: gitDir, name })),
    ...["info/exclude", "info/attributes"].map((name) => ({ from: commonDir, name })),
  ].filter(({ from, name }) => existsSync(join(from, name)));
  for (const { from, name } of copies) {
    await cp(join(from, name), join(target, name), { preserveTimestamps: true, dereference: true });
  }
}

async function unfitPaths(git: Git, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const [attributes, entries] = await Promise.all([
    runGit(git, ["check-attr", "-z", "--stdin", "filter"], `${paths.join("\0")}\0`),
    Promise.all(paths.map((path) => lstat(join(git.cwd, path)).catch(() => undefined))),
  ]);
  const fields = attributes.split("\0");
  return new Set(
    paths.filter((_, at) => {
      const entry = entries[at];
      return entry && (entry.size > MAX_FILE_BYTES || CONCEALING_FILTER.test(fields[at * 3 + 2] ?? ""));
    }),
  );
}
