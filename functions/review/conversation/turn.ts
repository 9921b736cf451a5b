import type { EarlierFinding, FindingIdentity } from "@riffle/engine/artifact/finding";
import { waives } from "@riffle/engine/gate/gate";
import { type Comment, type Discussion, type Thread, waiverOf } from "@riffle/engine/lifecycle/discussion";
import { earlierFindings, readHistory } from "@riffle/engine/lifecycle/history";
import { loadPolicy } from "@riffle/engine/policy/load";
import type { Policy } from "@riffle/engine/policy/policy";
import { redactionSettings } from "@riffle/engine/policy/redaction";
import { policyReport } from "@riffle/engine/policy/report";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { WHO_MAY_WAIVE } from "@riffle/engine/render/summary";
import type { ForgeChange, ForgeReader } from "@riffle/platforms/forge";
import type { Attempt } from "@riffle/runtime/jobs/handler";
import type { ReviewJob } from "@riffle/runtime/jobs/review-job";
import type { Reply } from "@riffle/runtime/records/replies";
import { storeCache } from "@riffle/runtime/store/cache";
import type { ReviewDependencies } from "../dependencies.ts";
import { tiersFor, trustedCommit } from "../trusted-policy.ts";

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
  { dependencies, forge, change }: Turn,
  changedPaths: string[] = [],
): Promise<{ policy: Policy; commit: string; mask(text: string): string }> {
  const [commit, tiers] = await Promise.all([
    trustedCommit(forge, change.targetBranch),
    tiersFor(dependencies, forge),
  ]);
  const source = {
    repository: forge.repository,
    commit,
    changedPaths,
    cache: storeCache(dependencies.store, forge.ref),
  };
  const policy = await loadPolicy({ ...tiers, ...source });
  return { policy, commit, mask: createRedactor(redactionSettings(policy)).mask };
}

export async function readFindings({ discussion, forge, change }: Turn): Promise<EarlierFinding[]> {
  return earlierFindings(await readHistory(discussion, { author: change.author, roleOf: forge.roleOf }));
}

/** The reply that closes a finding on the word of the comment's author, as far as the gate lets them. */
export async function settling(
  { forge, change, comment }: Turn,
  finding: FindingIdentity,
  as: "dismissed" | "withdrawn",
  policy: Policy,
  body: string,
): Promise<Reply> {
  const waiver = await waiverOf(as, comment.author, { author: change.author, roleOf: forge.roleOf });
  const files = [finding, ...finding.otherPlaces].map(({ path }) => ({ path, oldPath: path }));
  const stillBlocks = !waives(policyReport(policy, files), waiver, finding);
  return {
    body: stillBlocks ? `${body}\n\n**It still blocks this change.** ${WHO_MAY_WAIVE}` : body,
    settle: { fingerprint: finding.fingerprint, as, waiver, stillBlocks },
  };
}
