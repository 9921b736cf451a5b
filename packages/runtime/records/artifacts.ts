import { randomBytes } from "node:crypto";
import { Artifact } from "@riffle/engine/artifact/artifact";
import { decodeText } from "@riffle/engine/text/lines";
import { prefixOf, type RepositoryId } from "../store/keys.ts";
import type { Store } from "../store/store.ts";
import { parseVersioned } from "../versioned.ts";

export interface ArtifactRef {
  repository: RepositoryId;
  /** The change's number, or for a local review a name of letters, digits, `-` and `_`. */
  number: number | string;
  runId: string;
}

/** How the id of a run at this time begins. Run ids sort by time. */
export function runIdAt(now: number): string {
  const time = new Date(now).toISOString().replace(/\D/g, "");
  return `${time.slice(0, 8)}-${time.slice(8)}`;
}

export function newRunId(now: number): string {
  return `${runIdAt(now)}-${randomBytes(4).toString("hex")}`;
}

export async function saveArtifact(
  store: Store,
  change: Omit<ArtifactRef, "runId">,
  artifact: Artifact,
): Promise<void> {
  await store.put(keyOf({ ...change, runId: artifact.runId }), Buffer.from(JSON.stringify(artifact)));
}

/** Absent once it has expired. */
export async function readArtifact(store: Store, ref: ArtifactRef): Promise<Artifact | undefined> {
  const key = keyOf(ref);
  const stored = await store.get(key);
  return stored && parseVersioned(Artifact, decodeText(stored.bytes), `The stored object ${key}`);
}

/** Newest first. `number` narrows only together with `repository`. */
export async function listArtifacts(
  store: Store,
  { repository, number }: Partial<Omit<ArtifactRef, "runId">> = {},
): Promise<ArtifactRef[]> {
  const change = number === undefined ? "" : `${number}/`;
  const objects = await store.list(repository ? prefixOf("artifacts", repository) + change : "artifacts/");
  return objects
    .flatMap(({ key }) => refOf(key) ?? [])

    .sort((a, b) => b.runId.localeCompare(a.runId));
}

function keyOf({ repository, number, runId }: ArtifactRef): string {
  return `${prefixOf("artifacts", repository)}${number}/${runId}.json`;
}

function refOf(key: string): ArtifactRef | undefined {
  const [, forge, id, number, runId] =
    /^artifacts\/([^/]+)\/([^/]+)\/([^/]+)\/([^/]+)\.json$/.exec(key) ?? [];
  if (!forge || !id || !number || !runId) return undefined;
  return { repository: { forge, id }, number: forge === "local" ? number : Number(number), runId };
}
