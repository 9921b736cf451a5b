import { PermanentError } from "@riffle/engine/errors";
import { describeChangeUrl } from "@riffle/platforms/urls";
import { type ArtifactRef, listArtifacts } from "@riffle/runtime/records/artifacts";
import type { Store } from "@riffle/runtime/store/store";
import { fateTracker } from "./fates.ts";
import type { FatedReview } from "./read-report.ts";
import { bulkReader, changeKey } from "./stored.ts";

function latestOfEach(newestFirst: readonly ArtifactRef[]): ArtifactRef[] {
  return [...new Map(newestFirst.toReversed().map((ref) => [changeKey(ref), ref])).values()];
}

const placeOf = (url: string | undefined) => JSON.stringify(describeChangeUrl(url))?.toLowerCase();

/** The review with this run id, a change's latest or a repository's, with the change's other runs. It asks no forge. */
export async function findReview(
  store: Store,
  name: string | undefined,
  repository?: ArtifactRef["repository"],
): Promise<{ review: FatedReview; otherRuns: string[] } | undefined> {
  const address = describeChangeUrl(name);
  if (name !== undefined && !address && !/^[\w-]+$/.test(name)) {
    throw new PermanentError(
      "Name a run id, or a URL that ends in /pull/<number> or /-/merge_requests/<number>.",
    );
  }
  const refs = await listArtifacts(store, { repository });
  // Keys hold a repository's id and not its name, so the stored URL tells changes of one number apart.
  const possible = address
    ? latestOfEach(
        refs.filter((ref) => ref.repository.forge === address.forge && ref.number === address.number),
      )
    : refs.filter(({ runId }) => runId === (name ?? refs[0]?.runId));
  const reader = bulkReader(store);
  const [review] = (await reader.reviews(possible))
    .filter(({ artifact }) => !address || placeOf(artifact.change.url) === placeOf(name))
    .sort((a, b) => b.runId.localeCompare(a.runId));
  if (!review && reader.problems[0]) throw new PermanentError(reader.problems[0]);
  if (!review) return undefined;
  const others = refs.filter((ref) => changeKey(ref) === changeKey(review) && ref.runId !== review.runId);
  const later = await reader.reviews(others.filter(({ runId }) => runId > review.runId));
  const fates = await fateTracker(reader)([review, ...later]);
  return { review: { ...review, fates }, otherRuns: others.map(({ runId }) => runId) };
}
