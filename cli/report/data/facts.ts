import type { Artifact } from "@riffle/engine/artifact/artifact";
import { billedTokens } from "@riffle/engine/artifact/rules";
import { describeChangeUrl } from "@riffle/platforms/urls";
import { timeOf } from "../../output/figures.ts";
import { changeName, type StoredReview } from "./stored.ts";

/** The `statusReason` of an artifact that `--dry-run` made. */
export const DRY_RUN = "dry run";

export const isDryRun = ({ status, statusReason }: Artifact) =>
  status === "checks-only" && statusReason === DRY_RUN;

/** The little that the totals and lists need, so that thousands of artifacts need not stay in memory. */
export function factsOf(review: StoredReview) {
  const { repository, number, runId, artifact } = review;
  const { createdAt, change, status, verdict, model, usage, findings } = artifact;
  const address = describeChangeUrl(change.url);
  return {
    repository,
    number,
    runId,
    /** A local review's id is its folder and its branch. */
    repositoryName: address?.path ?? change.id.replace(/:[^:]*$/, ""),
    change: { name: changeName(review), title: change.title, url: address && change.url, head: change.head },
    status,
    verdict,
    model,
    time: Date.parse(createdAt),
    milliseconds: timeOf(usage),
    tokens: billedTokens(usage),
    dollars: usage.dollars,
    fingerprints: findings.map(({ fingerprint }) => fingerprint),
    /** What the search finds it by, beyond its row and its findings. */
    words: [artifact.summary, ...artifact.coverage.map(({ path }) => path)].join(" "),
  };
}
export type ReviewFacts = ReturnType<typeof factsOf>;
