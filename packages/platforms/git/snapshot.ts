import { existsSync } from "node:fs";
import { cp, lstat, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { FileDiff } from "@riffle/engine/change/change";
import { MAX_FILE_BYTES } from "@riffle/engine/ports/repository";
import type { Location } from "./location.ts";
import { type Git, runGit, splitFields, tryGit } from "./process.ts";
import { blankGitDir } from "./sealed.ts";

/** The settings that describe the file system or say what the user keeps out of the repository. */
const CARRIED = "^core\\.(excludesfile|filemode|symlinks|ignorecase|precomposeunicode)$";

/** Under these filters the work tree holds what the repository must not: plain text, or a large file. */
const CONCEALING_FILTER = /crypt|^lfs$/;

/** A fixed author and date give the same work the same id. */
export const AUTHOR = "Riffle <> 0 +0000";

async function writeCommit(git: Git, tree: string, parent?: string): Promise<string> {
  const parents = parent ? `parent ${parent}\n` : "";
  const body = `tree ${tree}\n${parents}author ${AUTHOR}\ncommitter ${AUTHOR}\n\nUncommitted work\n`;
  return (await runGit(git, ["hash-object", "-t", "commit", "-w", "--stdin"], body)).trim();
}

export async function emptyCommit(git: Git): Promise<string> {
  return writeCommit(git, (await runGit(git, ["mktree"])).trim());
}

/**
 * The work tree as a commit on top of `head`, or `head` itself when they are equal. `withheld` lists changed
 * files whose contents stay out of it.
 */
export async function snapshotWorkTree(
  location: Location,
  sealed: Git,
  { root, head, isOwn }: { root: string; head: string; isOwn: (path: string) => boolean },
) {
  const gitDir = blankGitDir(location.objectFormat);
  const git = { cwd: root, env: { ...sealed.env, GIT_DIR: gitDir, GIT_WORK_TREE: root } };
  try {
    const [settings, headTree] = await Promise.all([
      carriedSettings(location),
      runGit(sealed, ["rev-parse", `${head}^{tree}`]),
      copyIndex(location, gitDir),
    ]);
    const listing = ["ls-files", "-z", "-t", "--modified", "--others", "--exclude-standard"];
    const records = splitFields(await runGit(git, [...settings, ...listing]), "\0");
    // An untracked repository inside this one is listed as a folder.
    const work = records.filter(
      (record) => !record.startsWith("?") || !(record.endsWith("/") || isOwn(join(root, record.slice(2)))),
    );
    const changed = new Map(work.map((record) => [record.slice(2), record.startsWith("?")]));
    const hidden = await unfitPaths(git, [...changed.keys()]);
    const paths = [...changed.keys()].filter((path) => !hidden.has(path));
    if (paths.length > 0) {
      // Tracked paths go first, so that a folder can take a removed file's name.
      const input = `${paths.reverse().join("\0")}\0`;
      await runGit(
        git,
        [...settings, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"],
        input,
      );
    }
    const tree = await runGit(git, ["write-tree", "--missing-ok"]);
    const withheld = [...hidden].map(
      (path): FileDiff => ({
        path,
        oldPath: path,
        status: changed.get(path) ? "added" : "modified",
        kind: "binary",
      }),
    );
    return { commit: tree === headTree ? head : await writeCommit(sealed, tree.trim(), head), withheld };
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
