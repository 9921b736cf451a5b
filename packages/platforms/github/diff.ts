import type { FileDiff } from "@riffle/engine/change/change";
import { RetryableError } from "@riffle/engine/errors";
import { folderOf } from "@riffle/engine/text/paths";
import type { ForgeChange, ForgeReader } from "../forge.ts";
import { parseAnswer } from "../http/answer.ts";
import { completeFromTrees, mergeTypeChanges, requireSameHead } from "../objects/file-list.ts";
import { kindOfModes } from "../objects/trees.ts";
import type { ChangeReader } from "./changes.ts";
import { type Compare, type ListedFile, ListedFiles } from "./compare.ts";
import type { ObjectReader } from "./objects.ts";
import type { Session } from "./session.ts";

/** GitHub gives no modes. A link's or a submodule's patch is one hunk that leaves one unfinished or special line. */
const ONE_LINE_HUNK = /^@@ (-\S+ \+1|-1 \+0,0) @@/;
const LINK_LIKE = /^(\\ No newline|[+-]Subproject commit )/m;

export function diffReader(
  { name, client }: Session,
  changes: ChangeReader,
  objects: ObjectReader,
  compare: Compare,
): ForgeReader["readDiff"] {
  async function readAllPages(change: ForgeChange): Promise<ListedFile[]> {
    const { number } = change;
    const query = { ...name, pull_number: number, per_page: 100 };
    const files = await client("read").paginate("GET /repos/{owner}/{repo}/pulls/{pull_number}/files", query);
    requireSameHead(change, await changes.readChange(number));
    return parseAnswer(ListedFiles, files);
  }

  async function withKind(listed: ListedFile, base: string, head: string): Promise<FileDiff> {
    const { blob: _, changedLines, ...file } = listed;
    const { path, patch } = file;
    if (patch && !(ONE_LINE_HUNK.test(patch) && LINK_LIKE.test(patch))) return file;
    const commit = file.status === "removed" ? base : head;
    const [siblings, blob] = await Promise.all([
      objects.list(commit, folderOf(path), "children"),
      objects.preview(commit, path),
    ]);
    // GitHub also calls some text in old encodings binary, but then git has counted its lines.
    const isBinary = blob?.isBinary && !patch && changedLines === 0;
    const kind = kindOfModes(siblings.find((entry) => entry.path === path)?.mode);
    return { ...file, kind: kind ?? (isBinary ? "binary" : undefined) };
  }

  return async (change) => {
    const { head, title, description, sourceBranch: branch } = change;
    const comparison = await compare(await changes.targetOf(change), head);
    if (!comparison) throw new RetryableError(`GitHub cannot yet compare ${head} with its target branch`);
    const { mergeBase: base, commitMessages, complete } = comparison;
    const listed = complete ? comparison.files : await readAllPages(change);
    const known = mergeTypeChanges(await Promise.all(listed.map((file) => withKind(file, base, head))));
    const files = complete ? known : await completeFromTrees(known, objects.list, base, head);
    return { base, head, title, description, branch, commitMessages, files };
  };
}
