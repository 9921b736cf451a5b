import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { splitLines } from "@riffle/engine/text/lines";
import { scratchFolder } from "../../support/git-folder.ts";
import { inFolder } from "./options.ts";

export const cloneOf = (name: string) => inFolder("repos", name);

export const cloneNames = () =>
  readdirSync(cloneOf("")).flatMap((owner) => readdirSync(cloneOf(owner)).map((name) => `${owner}/${name}`));

export const git = (folder: string, ...args: string[]) =>
  execFileSync("git", ["-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
    encoding: "utf8",
    maxBuffer: 2 ** 28,
    stdio: "pipe",
  }).trimEnd();

export const readCases = (file: string) =>
  splitLines(readFileSync(file, "utf8")).map((line) => JSON.parse(line));

export const pullRequests = () => readCases(inFolder("data", "review/comments.jsonl"));

/** A scratch work tree of `commit` on the branch `change`. */
export async function checkOut(name: string, commit: string): Promise<string> {
  const root = scratchFolder();
  git(root, "clone", "--shared", "--no-checkout", cloneOf(name), ".");
  git(root, "update-ref", "refs/heads/change", commit);
  git(root, "symbolic-ref", "HEAD", "refs/heads/change");
  // A clone may lack a large blob, which git reports after it has written all other files.
  spawnSync("git", ["-C", root, "reset", "--quiet"]);
  spawnSync("git", ["-C", root, "checkout-index", "--all", "--index"]);
  const absent = git(root, "ls-files", "--deleted", "-z").split("\0").filter(Boolean);
  if (absent.length > 0) git(root, "update-index", "--skip-worktree", "--", ...absent);
  // Git hashes files that are as new as its index on every look, until a command such as this one rewrites it.
  await setTimeout(1000);
  git(root, "status");
  return root;
}
