import { join } from "node:path";
import { checkOut, git } from "./clones.ts";

/** A scratch work tree with the pull request on the branch `change`, and its merge base on `target`. */
export async function checkOutPullRequest({ repo, base_sha, head_sha }): Promise<string> {
  const root = await checkOut(repo, head_sha);
  git(root, "branch", "target", git(root, "merge-base", base_sha, head_sha));
  return root;
}

/** Moves both branches onto a new upstream commit that adds an unrelated file. The change keeps its title. */
export function rebase(root: string): void {
  const blob = git(root, "hash-object", "-w", join(root, ".git/HEAD"));
  const [title] = git(root, "log", "-z", "--no-merges", "--reverse", "--format=%B", "target..change").split(
    "\0",
  );
  for (const [branch, message] of Object.entries({ target: "Add a file", change: title! })) {
    git(root, "read-tree", "--reset", branch);
    git(root, "update-index", "--add", "--cacheinfo", `100644,${blob},upstream.txt`);
    const tree = git(root, "write-tree", "--missing-ok");
    const commit = git(root, "commit-tree", "-p", "target", "-m", message, tree);
    git(root, "update-ref", `refs/heads/${branch}`, commit);
  }
  git(root, "checkout-index", "upstream.txt");
}
