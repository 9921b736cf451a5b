import type { Artifact } from "@riffle/engine/artifact/artifact";
import { PermanentError } from "@riffle/engine/errors";
import { FORGES } from "@riffle/platforms/descriptors";
import { describeChangeUrl } from "@riffle/platforms/urls";
import { type ArtifactRef, readArtifact } from "@riffle/runtime/records/artifacts";
import type { RepositoryId } from "@riffle/runtime/store/keys";
import type { Store } from "@riffle/runtime/store/store";
import pLimit from "p-limit";

export interface StoredReview extends ArtifactRef {
  artifact: Artifact;
}

export const repositoryKey = ({ forge, id }: RepositoryId) => `${forge}:${id}`;
export const changeKey = ({ repository, number }: Omit<ArtifactRef, "runId">) =>
  `${repositoryKey(repository)}:${number}`;

/** Reads many objects at once. One that is damaged or of a newer version is left out, and named in `problems`. */
export function bulkReader(store: Store) {
  const limit = pLimit(48);
  const problems: string[] = [];
  const attempt = <T>(read: () => Promise<T>) =>
    limit(read).catch((error: unknown) => {
      if (!(error instanceof PermanentError)) throw error;
      problems.push(error.message);
      return undefined;
    });
  async function reviews(refs: readonly ArtifactRef[]): Promise<StoredReview[]> {
    const artifacts = await Promise.all(refs.map((ref) => attempt(() => readArtifact(store, ref))));
    return refs.flatMap((ref, at) => (artifacts[at] ? { ...ref, artifact: artifacts[at] } : []));
  }
  return { store, problems, attempt, reviews };
}
export type BulkReader = ReturnType<typeof bulkReader>;

/** `acme/shop#7`, `acme/shop!7`, or a local review's folder and branch. */
export function changeName({ artifact: { change } }: StoredReview): string {
  const address = describeChangeUrl(change.url);
  return address ? `${address.path}${FORGES[address.forge].words.numberSign}${address.number}` : change.id;
}
