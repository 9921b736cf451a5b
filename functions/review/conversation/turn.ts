import type { Comment, Discussion, Thread } from "@riffle/engine/lifecycle/discussion";
import { loadPolicy } from "@riffle/engine/policy/load";
import type { Policy } from "@riffle/engine/policy/policy";
import { redactionSettings } from "@riffle/engine/policy/redaction";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import type { ForgeChange, ForgeReader } from "@riffle/platforms/forge";
import type { Attempt } from "@riffle/runtime/jobs/handler";
import type { ReviewJob } from "@riffle/runtime/jobs/review-job";
import { memorySlot } from "@riffle/runtime/records/memory";
import { readRecord } from "@riffle/runtime/records/record";
import { storeCache } from "@riffle/runtime/store/cache";
import type { ReviewDependencies } from "../dependencies.ts";
import { trustedCommit } from "../trusted-commit.ts";

export type CommentJob = Extract<ReviewJob, { type: "comment" }>;

/** One thing that a member said, and where. */
export interface Turn {
  dependencies: ReviewDependencies;
  job: CommentJob;
  attempt: Attempt;
  forge: ForgeReader;
  change: ForgeChange;
  discussion: Discussion;
  comment: Comment;
  thread: Thread | undefined;
  /** Names its reply. Every delivery of the comment gives the same. */
  key: string;
}

/** The policy that a review of this change would have, and its mask for what a member wrote. */
export async function readPolicy(
  { dependencies: { store, policy: tiers }, forge, change }: Turn,
  changedPaths: string[] = [],
): Promise<{ policy: Policy; mask(text: string): string }> {
  const [commit, { entries }] = await Promise.all([
    trustedCommit(forge, change.targetBranch),
    readRecord(store, memorySlot(forge.ref)),
  ]);
  const source = { repository: forge.repository, commit, changedPaths, cache: storeCache(store, forge.ref) };
  const policy = await loadPolicy({ ...tiers, ...source, storedMemory: entries });
  return { policy, mask: createRedactor(redactionSettings(policy)).mask };
}
