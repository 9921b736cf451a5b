import { compareSeverity } from "@riffle/engine/artifact/finding";
import { PermanentError } from "@riffle/engine/errors";
import { groupBy } from "@riffle/engine/text/group-by";
import { type ArtifactRef, listArtifacts, runIdAt } from "@riffle/runtime/records/artifacts";
import type { RepositoryId } from "@riffle/runtime/store/keys";
import type { Store } from "@riffle/runtime/store/store";
import pLimit from "p-limit";
import { factsOf, isDryRun, type ReviewFacts } from "./facts.ts";
import { type FatedFinding, type Fates, fateTracker } from "./fates.ts";
import { bulkReader, changeKey, repositoryKey, type StoredReview } from "./stored.ts";

const REVIEWS_PER_GROUP = 50;
const GROUPS_AT_ONCE = 3;

export interface ReportScope {
  /** What the report calls its data. */
  name: string;
  repository?: RepositoryId | undefined;
  since?: number | undefined;
  now: number;
}

export type ReportedReview = ReviewFacts & { findings: FatedFinding[] };
export type ReportedFinding = FatedFinding & { review: ReviewFacts };

/** All of a report, or one repository's part of it. */
export interface Figures {
  /** Newest first. */
  reviews: ReportedReview[];
  /** Open ones first, then by priority and newest first. */
  findings: ReportedFinding[];
}

export interface Report extends ReportScope, Figures {
  /** By name. */
  repositories: Map<string, Figures>;
  /** Dry runs, and runs that had no change to review. */
  rehearsals: number;
  problems: string[];
}

export type FatedReview = StoredReview & { fates: Fates };

/** Works through the reviews a group at a time and keeps only their facts. `onGroup` sees them whole. */
export async function readReport(
  store: Store,
  scope: ReportScope,
  onGroup?: (reviews: FatedReview[]) => Promise<void>,
): Promise<Report> {
  const oldest = runIdAt(scope.since ?? 0);
  const refs = await listArtifacts(store, { repository: scope.repository });
  const reader = bulkReader(store);
  const fatesOf = fateTracker(reader);
  const reviews: ReportedReview[] = [];
  const findings: ReportedFinding[] = [];
  let rehearsals = 0;

  async function readChange(runs: ArtifactRef[]): Promise<FatedReview[]> {
    const stored = await reader.reviews(runs);
    const fates = await fatesOf(stored);
    const counted = stored.filter(({ artifact }) => !isDryRun(artifact) && artifact.status !== "skipped");
    rehearsals += stored.length - counted.length;
    for (const facts of counted.map(factsOf)) {
      const own = facts.fingerprints.flatMap((fingerprint) => fates.get(fingerprint) ?? []);
      const review = { ...facts, findings: own };
      reviews.push(review);
      for (const finding of own) if (finding.runId === review.runId) findings.push({ ...finding, review });
    }
    return counted.map((review) => ({ ...review, fates }));
  }

  await pLimit(GROUPS_AT_ONCE).map(groupsOf(refs.filter(({ runId }) => runId >= oldest)), async (changes) => {
    const group = await Promise.all(changes.map(readChange));
    await onGroup?.(group.flat());
  });
  const { problems } = reader;
  if (reviews.length === 0 && problems[0]) throw new PermanentError(problems[0]);

  reviews.sort((a, b) => b.runId.localeCompare(a.runId));
  const isOpen = ({ fate }: FatedFinding) => Number(fate === "open");
  findings.sort(
    (a, b) =>
      isOpen(b) - isOpen(a) || compareSeverity(a.severity, b.severity) || b.runId.localeCompare(a.runId),
  );
  return {
    ...scope,
    reviews,
    findings,
    repositories: byRepository({ reviews, findings }),
    rehearsals,
    problems,
  };
}

/** A change's reviews stay together, since a finding's fate takes all of them. */
function groupsOf(refs: ArtifactRef[]): ArtifactRef[][][] {
  const groups: ArtifactRef[][][] = [];
  let room = 0;
  for (const runs of groupBy(refs, changeKey).values()) {
    if (room <= 0) {
      groups.push([]);
      room = REVIEWS_PER_GROUP;
    }
    groups.at(-1)?.push(runs);
    room -= runs.length;
  }
  return groups;
}

/** Gives each repository one name: its latest, with its id where another repository has that name too. */
function byRepository({ reviews, findings }: Figures): Map<string, Figures> {
  const groups = [...groupBy(reviews, ({ repository }) => repositoryKey(repository))];
  const findingsIn = groupBy(findings, ({ review }) => repositoryKey(review.repository));
  const named = [...groupBy(groups, ([, [latest]]) => latest?.repositoryName ?? "")].flatMap(
    ([shared, twins]) =>
      twins.map(([key, reviews]): [string, Figures] => {
        const name = twins.length > 1 ? `${shared} (${key})` : shared;
        for (const review of reviews) review.repositoryName = name;
        return [name, { reviews, findings: findingsIn.get(key) ?? [] }];
      }),
  );
  return new Map(named.sort(([a], [b]) => a.localeCompare(b)));
}
