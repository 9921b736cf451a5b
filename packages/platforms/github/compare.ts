import type { FileDiff, FileStatus } from "@riffle/engine/change/change";
import * as z from "zod";
import { parseAnswer } from "../http/answer.ts";
import { unless } from "../http/failure.ts";
import { shareRequests } from "../http/share-requests.ts";
import type { Session } from "./session.ts";

/** A comparison lists this many files at most, and does not say when there are more. */
const MAX_COMPARED_FILES = 300;

const STATUSES: Record<string, FileStatus> = {
  added: "added",
  copied: "added",
  removed: "removed",
  renamed: "renamed",
};

export interface ListedFile extends FileDiff {
  blob: string | null | undefined;
  changedLines: number;
}

export const ListedFiles = z.array(
  z
    .object({
      filename: z.string(),
      previous_filename: z.string().optional(),
      status: z.string(),
      sha: z.string().nullish(),
      changes: z.number(),
      patch: z.string().optional(),
    })
    .transform(
      (file): ListedFile => ({
        path: file.filename,
        oldPath: (file.status === "renamed" && file.previous_filename) || file.filename,
        status: STATUSES[file.status] ?? "modified",
        // A copy's patch is against its source, but to the engine a copy is a new file.
        patch: (file.status !== "copied" && file.patch) || undefined,
        blob: file.sha,
        changedLines: file.changes,
      }),
    ),
);

const Answer = z.object({
  merge_base_commit: z.object({ sha: z.string() }),
  commits: z.array(z.object({ commit: z.object({ message: z.string() }) })),
  files: ListedFiles.optional(),
});

interface Comparison {
  mergeBase: string;
  commitMessages: string[];
  /** From the merge base to the head. */
  files: ListedFile[];
  complete: boolean;
}

/** Gives `undefined` when a commit is unknown or the two share no history. */
export type Compare = (base: string, head: string) => Promise<Comparison | undefined>;

export function comparer({ name, client }: Session): Compare {
  const comparisons = new Map<string, Promise<Comparison | undefined>>();
  const compare: Compare = shareRequests(async (base: string, head: string) => {
    const basehead = `${base}...${head}`;
    const answer = await unless(
      [404],
      client("read").repos.compareCommitsWithBasehead({ ...name, basehead }),
    );
    if (!answer) {
      comparisons.delete(`${base}\0${head}`);
      return undefined;
    }
    const { merge_base_commit, commits, files } = parseAnswer(Answer, answer.data);
    const comparison = {
      mergeBase: merge_base_commit.sha,
      commitMessages: commits.map(({ commit }) => commit.message),
      files: files ?? [],
      complete: files !== undefined && files.length < MAX_COMPARED_FILES,
    };
    comparisons.set(`${comparison.mergeBase}\0${head}`, Promise.resolve(comparison));
    return comparison;
  }, comparisons);
  return compare;
}
