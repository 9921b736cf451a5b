import type { Artifact } from "@riffle/engine/artifact/artifact";
import { PermanentError } from "@riffle/engine/errors";
import { type ChangeAddress, parseChangeUrl } from "@riffle/platforms/change-url";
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

/** Any host will do, since nothing is sent to it. */
export function addressOf(url = ""): (ChangeAddress & { origin: string }) | undefined {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return undefined;
  const { origin } = new URL(url);
  try {
    const hosts = { github: { apiUrl: `${origin}/api/v3` }, gitlab: { url: origin } };
    return { ...parseChangeUrl(url, hosts), origin };
  } catch (error) {
    if (!(error instanceof PermanentError)) throw error;
    return undefined;
  }
}

/** `acme/shop#7`, `acme/shop!7`, or a local review's folder and branch. */
export function changeName({ artifact: { change } }: StoredReview): string {
  const address = addressOf(change.url);
  return address ? `${address.path}${address.forge === "gitlab" ? "!" : "#"}${address.number}` : change.id;
}
