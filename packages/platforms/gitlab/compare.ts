import { Repositories } from "@gitbeaker/rest";
import type { FileDiff } from "@riffle/engine/change/change";
import * as z from "zod";
import { parseAnswer } from "../http/answer.ts";
import { unless } from "../http/failure.ts";
import { shareRequests } from "../http/share-requests.ts";
import { mergeTypeChanges } from "../objects/file-list.ts";
import { kindOfModes } from "../objects/trees.ts";
import type { Session } from "./session.ts";

/** GitLab's default cap on the files of one diff. */
const MAX_COMPARED_FILES = 1000;

const Diff = z.object({
  old_path: z.string(),
  new_path: z.string(),
  a_mode: z.string().nullish(),
  b_mode: z.string().nullish(),
  new_file: z.boolean(),
  renamed_file: z.boolean(),
  deleted_file: z.boolean(),
  diff: z.string().nullish(),
  collapsed: z.boolean().nullish(),
  too_large: z.boolean().nullish(),
});

export const Diffs = z.array(Diff).transform((diffs) => mergeTypeChanges(diffs.map(toFile)));

function toFile(diff: z.infer<typeof Diff>): FileDiff {
  const text = (!diff.collapsed && !diff.too_large && diff.diff) || "";
  const existence = (diff.new_file && "added") || (diff.deleted_file && "removed");
  return {
    path: diff.new_path,
    oldPath: diff.old_path,
    status: existence || (diff.renamed_file ? "renamed" : "modified"),
    // An empty diff may be a collapsed one: older servers set neither flag.
    patch: text.startsWith("@@") ? text : undefined,
    kind: kindOfModes(diff.b_mode, diff.a_mode) ?? (text.startsWith("Binary files ") ? "binary" : undefined),
  };
}

const Answer = z.object({
  commits: z.array(z.object({ message: z.string() })),
  diffs: Diffs,
  compare_timeout: z.boolean().nullish(),
});

/** Compares the two trees themselves. Gives `undefined` when a commit is unknown. */
export type Compare = (
  from: string,
  to: string,
) => Promise<{ commitMessages: string[]; files: FileDiff[]; complete: boolean } | undefined>;

export function comparer({ project, reader }: Session): Compare {
  return shareRequests(async (from: string, to: string) => {
    const request = new Repositories(reader.options).compare(project.id, from, to, { straight: true });
    const answer = parseAnswer(Answer.optional(), await unless([404], request));
    return (
      answer && {
        commitMessages: answer.commits.map(({ message }) => message.trimEnd()),
        files: answer.diffs,
        complete: !answer.compare_timeout && answer.diffs.length < MAX_COMPARED_FILES,
      }
    );
  });
}
