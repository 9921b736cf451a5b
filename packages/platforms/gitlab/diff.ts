import { MergeRequests } from "@gitbeaker/rest";
import { RetryableError } from "@riffle/engine/errors";
import type { ForgeChange, ForgeReader } from "../forge.ts";
import { parseAnswer } from "../http/answer.ts";
import { completeFromTrees, requireSameHead } from "../objects/file-list.ts";
import type { ListTree } from "../objects/trees.ts";
import type { ChangeReader } from "./changes.ts";
import { type Compare, Diffs } from "./compare.ts";
import type { Session } from "./session.ts";

/** Older servers answer 500 to a larger page. */
const DIFFS_PER_PAGE = 30;

export function diffReader(
  { project, reader }: Session,
  changes: ChangeReader,
  list: ListTree,
  compare: Compare,
): ForgeReader["readDiff"] {
  async function readAllPages(change: ForgeChange) {
    const { number } = change;
    const diffs = await new MergeRequests(reader.options).allDiffs(project.id, number, {
      perPage: DIFFS_PER_PAGE,
    });
    requireSameHead(change, await changes.readChange(number));
    return parseAnswer(Diffs, diffs);
  }

  return async (change) => {
    const { head, title, description, sourceBranch: branch } = change;
    const { refs, fileCount } = await changes.versionOf(change);
    const base = refs.base_sha;
    // One comparison gives both the commits and the patches, and no push can shift it.
    const comparison = await compare(base, head);
    if (!comparison) throw new RetryableError(`GitLab cannot yet compare ${head} with its merge base`);
    const files =
      comparison.complete && comparison.files.length >= fileCount
        ? comparison.files
        : await completeFromTrees(await readAllPages(change), list, base, head);
    return { base, head, title, description, branch, commitMessages: comparison.commitMessages, files };
  };
}
