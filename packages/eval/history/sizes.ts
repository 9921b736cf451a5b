import { fileType } from "@riffle/engine/change/file-type";
import { type Git, GitRefusal, runGit, splitFields } from "@riffle/platforms/git/process";
import pLimit from "p-limit";
import type { MergedChange } from "./changes.ts";

/** Of the files that a model would read. */
export interface ChangeSize {
  files: number;
  lines: number;
}

const CHANGES_PER_PROCESS = 100;
const PARALLEL_PROCESSES = 4;
const UNREAD = new Set(["lock", "generated", "binary"]);

/** By head commit. A change is absent when the clone lacks one of its files. */
export async function measureChanges(
  git: Git,
  changes: readonly MergedChange[],
): Promise<Map<string, ChangeSize>> {
  const sizes = new Map<string, ChangeSize>();

  async function measure(group: readonly MergedChange[]): Promise<void> {
    const command = ["diff-tree", "--stdin", "--always", "-r", "-z", "--numstat", "--find-renames"];
    const output = await runGit(
      git,
      command,
      group.map(({ base, head }) => `${head} ${base}\n`).join(""),
    ).catch((error: unknown) => {
      if (!(error instanceof GitRefusal)) throw error;
    });
    if (output === undefined) {
      const half = Math.floor(group.length / 2);
      if (half > 0) for (const part of [group.slice(0, half), group.slice(half)]) await measure(part);
      return;
    }
    let size = { files: 0, lines: 0 };
    const fields = splitFields(output, "\0").values();
    for (const field of fields) {
      const [added = "", removed, name] = field.split("\t");
      if (removed === undefined) {
        size = { files: 0, lines: 0 };
        sizes.set(added.trim(), size);
        continue;
      }
      // A rename's two paths follow as fields of their own.
      const [, path = ""] = name ? [name, name] : [fields.next().value, fields.next().value];
      const lines = Number(added) + Number(removed);
      if (!(lines > 0) || UNREAD.has(fileType(path))) continue;
      size.files++;
      size.lines += lines;
    }
  }

  const starts = changes.flatMap((_, at) => (at % CHANGES_PER_PROCESS === 0 ? at : []));
  await pLimit(PARALLEL_PROCESSES).map(starts, (start) =>
    measure(changes.slice(start, start + CHANGES_PER_PROCESS)),
  );
  return sizes;
}
