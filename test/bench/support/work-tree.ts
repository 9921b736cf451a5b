import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { startModelServer } from "../../simulators/model.ts";
import { scratchFolder } from "../../support/git-folder.ts";
import { checkOut, git } from "./clones.ts";
import { subjects, withTwoFindings } from "./subjects.ts";

interface WorkTree {
  cwd: string;
  env: Record<string, string>;
  /** Adds a line to every changed file, so that none is as the last run saw it. */
  edit(): void;
}

/** Prints a column of figures for each subject's newest commit, checked out with a model that answers at once. */
export async function compareWorkTrees(measure: (tree: WorkTree) => Promise<Record<string, number>>) {
  const model = await startModelServer(({ text }) => withTwoFindings(text));
  const table: Record<string, Record<string, number>> = {};
  for (const { name, label, commits } of subjects(1)) {
    const cwd = await checkOut(name, commits[0]!);
    const changed = git(cwd, "diff", "--name-only", "--diff-filter=AM", "-z", "HEAD^")
      .split("\0")
      .slice(0, -1);
    const edit = () => {
      for (const path of changed) appendFileSync(join(cwd, path), "\n");
    };
    const env = { ...process.env, ...model.env, RIFFLE_DATA_DIR: scratchFolder() };
    const figures = {
      "files in the repository": git(cwd, "ls-files").split("\n").length,
      ...(await measure({ cwd, env, edit })),
    };
    for (const [row, value] of Object.entries(figures)) table[row] = { ...table[row], [label]: value };
  }
  await model.close();
  console.table(table);
}
