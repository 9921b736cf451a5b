import { type Git, runGit } from "./process.ts";

/** A fixed author and date give the same work the same id. */
export const AUTHOR = "Riffle <> 0 +0000";

export async function writeCommit(git: Git, tree: string, ...parents: string[]): Promise<string> {
  const ancestry = parents.map((parent) => `parent ${parent}\n`).join("");
  const body = `tree ${tree}\n${ancestry}author ${AUTHOR}\ncommitter ${AUTHOR}\n\nUncommitted work\n`;
  return (await runGit(git, ["hash-object", "-t", "commit", "-w", "--stdin"], body)).trim();
}

export async function emptyCommit(git: Git): Promise<string> {
  return writeCommit(git, (await runGit(git, ["mktree"])).trim());
}

/** `tree` on top of `head`, or `head` itself when that is its tree. */
export async function commitOnTop(git: Git, tree: string, head: string): Promise<string> {
  return tree === (await treeOf(git, head)) ? head : writeCommit(git, tree, head);
}

export async function treeOf(git: Git, commit: string): Promise<string> {
  return (await runGit(git, ["rev-parse", `${commit}^{tree}`])).trim();
}
