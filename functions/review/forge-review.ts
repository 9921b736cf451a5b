import type { Artifact } from "@riffle/engine/artifact/artifact";
import { errorsIn } from "@riffle/engine/artifact/rules";
import { touchedPaths } from "@riffle/engine/change/change";
import { earlierFindings, type History, readHistory } from "@riffle/engine/lifecycle/history";
import { isDependencyFile } from "@riffle/engine/plan/roles";
import { hasGate } from "@riffle/engine/policy/file-settings";
import { loadPolicy } from "@riffle/engine/policy/load";
import type { Policy } from "@riffle/engine/policy/policy";
import { review } from "@riffle/engine/review";
import type { ReviewPorts, ReviewRequest } from "@riffle/engine/review-request";
import type { ForgeChange, ForgeReader } from "@riffle/platforms/forge";
import type { ReviewInputs } from "@riffle/runtime/records/run";
import type { ReviewDependencies } from "./dependencies.ts";
import type { RelatedSource } from "./related.ts";
import { authorKind, type Skip, skipOf, waitOf } from "./skip.ts";
import { readSurroundings } from "./surroundings.ts";
import { type PolicyTiers, trustedCommit } from "./trusted-policy.ts";

export interface ReviewStart {
  inputs: ReviewInputs;
  gate: boolean;
  usesModel: boolean;
  policy: Policy;
}

interface ForgeReviewOptions {
  request: Omit<ReviewRequest, "changeId" | "url" | "diff" | "policy" | "earlier" | "lastReviewedHead">;
  ports: Omit<ReviewPorts, "repository" | "models">;
  policy?: Promise<PolicyTiers>;
  modelsFor: ReviewDependencies["modelsFor"];
  /** Where related repositories are found. */
  others: RelatedSource;
  /** A person asked for it, so a draft, an excluded change or one on `hold` is reviewed too. */
  requested?: boolean;
  /** A member vouches for this head: an outsider's or a dependency bot's change gets the whole review. */
  approved?: boolean;
  /** What a member does to have a waiting head reviewed, where no comment command is heard. */
  howToAsk?: string;
  /** Why reviews of this change are put off. */
  hold?: string | undefined;
  /** Called before any cost arises. False calls the review off. */
  begin?(start: ReviewStart): Promise<boolean>;
  onHistory?(history: History): Promise<void>;
  /** Whether a gate was last known. It stands in when the policy cannot be read. */
  hadGate?(): Promise<boolean>;
}

interface GatedSkip extends Skip {
  /** The team has set `gate.failOn`. */
  gate: boolean;
}

const OUTSIDER =
  "The author has no write access. A member can comment /riffle review to have this commit reviewed.";

/** Reads a change and its policy from the forge and reviews it. Needs no queue or bucket, and posts nothing. */
export async function reviewForgeChange(
  forge: ForgeReader,
  change: ForgeChange,
  options: ForgeReviewOptions,
): Promise<Artifact | GatedSkip | undefined> {
  const { repository, ref } = forge;
  const [tiers, diff, commit, author] = await Promise.all([
    options.policy,
    forge.readDiff(change),
    trustedCommit(forge, change.targetBranch),
    options.approved ? "member" : authorKind(forge, change),
  ]);
  const changedPaths = touchedPaths(diff.files);
  const policy = await loadPolicy({
    ...tiers,
    repository,
    commit,
    changedPaths,
    cache: options.ports.cache,
  });
  const { config } = policy;
  const isBroken = errorsIn(policy.problems).length > 0;
  const gate = hasGate(policy) || (isBroken && Boolean(await options.hadGate?.()));

  if (!options.requested) {
    const skip = await skipOf(forge, change, policy, gate);
    if (skip) return { ...skip, gate };
    if (options.hold) return { state: "held", reason: options.hold, gate };
    const wait = await waitOf(forge, change, policy, gate, options.howToAsk);
    if (wait) return { ...wait, gate };
  }
  if (author === "outsider" && config.review.outsiders === "wait")
    return { state: "held", reason: OUTSIDER, awaits: "approval", gate };
  // Anyone with write access can push to a bot's branch, so under a gate all else that it changes is read.
  const isCheap =
    author === "dependency-bot" &&
    config.review.dependencyBots === "checks-only" &&
    (!gate || changedPaths.every(isDependencyFile));
  const checksOnly =
    options.request.checksOnly ??
    (isCheap ? "a dependency bot opened the change (review.dependencyBots)" : undefined);

  const models = options.modelsFor(config.model);
  const inputs = { head: diff.head, base: diff.base, policy: policy.digest };
  const usesModel = Boolean(models) && !checksOnly && !policy.denyListUnknown;
  if ((await options.begin?.({ inputs, gate, policy, usesModel })) === false) return undefined;

  const discussion = await forge.readDiscussion(change.number);
  const reading = readSurroundings(forge, change, policy, options.others, discussion);
  const history = await readHistory(discussion, {
    author: change.author,
    roleOf: forge.roleOf,
  });
  await options.onHistory?.(history);
  const last = history.summary?.marker.review;
  const isMaintainer =
    gate && policy.memory.length > 0 && (await forge.roleOf(change.author)) === "maintainer";
  return review(
    {
      ...options.request,
      changeId: `${ref.forge}:${ref.id}:${change.number}`,
      url: change.url,
      diff,
      policy,
      checksOnly,
      checksSuffice: isCheap && !options.request.checksOnly,
      trustedCommit: commit,
      surroundings: await reading,
      earlier: earlierFindings(history),
      plainAuthor: isMaintainer ? undefined : change.author.login,
      lastReviewedHead: last?.complete ? last.head : undefined,
    },
    { ...options.ports, repository, models },
  );
}
