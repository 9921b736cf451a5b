import { PermanentError } from "@riffle/engine/errors";
import { listArtifacts, runIdAt } from "@riffle/runtime/records/artifacts";
import type { RepositoryId } from "@riffle/runtime/store/keys";
import type { Store } from "@riffle/runtime/store/store";
import pLimit from "p-limit";
import { factsOf, type ReviewFacts } from "./data/facts.ts";
import { trackFindings } from "./data/fates.ts";
import { bulkReader } from "./data/stored.ts";
import { packReviews } from "./page/packed.ts";
import { renderPage } from "./page/page.ts";
import { reviewList } from "./page/review.ts";

const REVIEWS_PER_GROUP = 50;
const GROUPS_AT_ONCE = 3;

export interface ReportScope {
  /** What the page calls its data. */
  name: string;
  repository?: RepositoryId | undefined;
  since?: number | undefined;
  now: number;
}

/** Works through the reviews a group at a time, and keeps only their facts and their packed detail. */
export async function buildReport(store: Store, { name, repository, since = 0, now }: ReportScope) {
  const oldest = runIdAt(since);
  const refs = (await listArtifacts(store, { repository })).filter(({ runId }) => runId >= oldest);
  const reader = bulkReader(store);
  const reviews: ReviewFacts[] = [];
  const starts = refs.flatMap((_, at) => (at % REVIEWS_PER_GROUP === 0 ? at : []));
  const lists = await pLimit(GROUPS_AT_ONCE).map(starts, async (start) => {
    const group = await reader.reviews(refs.slice(start, start + REVIEWS_PER_GROUP));
    reviews.push(...group.map(factsOf));
    return start === 0 ? reviewList(group) : packReviews(group);
  });
  const { problems } = reader;
  if (reviews.length === 0 && problems[0]) throw new PermanentError(problems[0]);
  const findings = await trackFindings(reader, reviews);
  const page = await renderPage({ name, now, reviews, findings, lists, problems });
  return { page, reviews, findings, problems };
}
