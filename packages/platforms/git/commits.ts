import { type Git, runGit } from "./process.ts";

/** A fixed author and date give the same work the same id. */
export const AUTHOR = "Riffle <> 0 +0000";

export async function writeCommit(git: Git, tree: string, parent?: string): Promise<string> {
  const parents = parent ? `parent ${parent}\n` : "";
  const body = `tree ${tree}\n${parents}author ${AUTHOR}\ncommitter ${AUTHOR}\n\nUncommitted work\n`;
  return (await runGit(git, ["hash-object", "-t", "commit", "-w", "--stdin"], body)).trim();
}

export async function emptyCommit(git: Git): Promise<string> {
  return writeCommit(git, (await runGit(git, ["mktree"])).trim());
}
