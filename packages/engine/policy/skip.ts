import { globMatcher } from "../text/glob.ts";
import type { Policy } from "./policy.ts";

interface ChangeFacts {
  draft: boolean;
  labels: readonly string[];
  author: string;
  sourceBranch: string;
  targetBranch: string;
}

/** From the start of the name, and into it: `dependabot/*` also covers `dependabot/npm/zod`. */
function matchesBranch(globs: readonly string[], branch: string): boolean {
  const anchored = globs.map((glob) => glob.replace(/^!?/, "$&/"));
  return globMatcher(anchored.flatMap((glob) => [glob, `${glob}/**`]))(branch);
}

/** Brackets are part of a name such as `renovate[bot]`. */
function matchesAuthor(names: readonly string[], author: string): boolean {
  const globs = names.map((name) =>
    name
      .toLowerCase()
      .replace(/^@/, "")
      .replace(/[[\]{}()]/g, "\\$&"),
  );
  return globMatcher(globs)(author.toLowerCase());
}

function labelAmong(names: readonly string[], labels: readonly string[]): string | undefined {
  return labels.find((label) => names.some((name) => name.toLowerCase() === label.toLowerCase()));
}

/** Why the team wants no review of this change, if it does not. */
export function skipReason({ config }: Pick<Policy, "config">, change: ChangeFacts): string | undefined {
  const { prLabelsToIgnore, authors, sourceBranches, targetBranches } = config.exclude;
  const label = labelAmong(prLabelsToIgnore, change.labels);
  if (label) return `it has the label "${label}" (exclude.prLabelsToIgnore)`;
  if (matchesAuthor(authors, change.author)) return "its author is excluded (exclude.authors)";
  if (matchesBranch(sourceBranches, change.sourceBranch))
    return "its source branch is excluded (exclude.sourceBranches)";
  if (matchesBranch(targetBranches, change.targetBranch))
    return "its target branch is excluded (exclude.targetBranches)";
  if (change.draft && !config.review.drafts) return "it is a draft (review.drafts)";
  return undefined;
}

/** Why a commit waits for `/riffle review`, if it does. Unlike a skip, this passes no gate. */
export function waitReason(
  { config }: Pick<Policy, "config">,
  change: Pick<ChangeFacts, "labels"> & { reviewedAnotherCommit: boolean },
): string | undefined {
  const { when, labels } = config.review;
  if (labels.length > 0 && !labelAmong(labels, change.labels))
    return `it has none of the labels ${labels.map((label) => `"${label}"`).join(", ")} (review.labels)`;
  if (when === "on-request") return "reviews are made on request (review.when)";
  if (when === "first-push" && change.reviewedAnotherCommit)
    return "only the first push is reviewed (review.when)";
  return undefined;
}
