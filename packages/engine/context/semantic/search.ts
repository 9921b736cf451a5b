import type { Gateway } from "../../gateway/gateway.ts";
import type { Cache } from "../../ports/cache.ts";
import type { LineRange } from "../../text/lines.ts";
import type { Snapshot } from "../index/snapshot.ts";
import { cosine, quantize, readVectors } from "./vector-store.ts";

interface SearchScope {
  snapshot: Snapshot;
  cache: Cache;
  gateway: Gateway;
  embedderId: string;
  /** Told why the embedder gave no answer. The search then finds nothing. */
  onSkipped(reason: string): void;
}

const MAX_QUERIES = 8;

/** The passages whose summaries are closest to any of the queries, best first. Only this commit's blobs count. */
export async function searchByMeaning(
  { snapshot, cache, gateway, embedderId, onSkipped }: SearchScope,
  queries: readonly string[],
  limit: number,
): Promise<(LineRange & { path: string; score: number })[]> {
  const files = (await readVectors(cache, embedderId)).filter(
    ({ path, blob }) => snapshot.blobOf(path) === blob,
  );
  const texts = queries.filter((text) => text.trim()).slice(0, MAX_QUERIES);
  if (files.length === 0 || texts.length === 0) return [];
  const wanted = (await gateway.embed(texts, onSkipped))?.map(quantize) ?? [];
  return files
    .flatMap(({ path, passages }) =>
      passages.map(({ vector, ...lines }) => ({
        path,
        ...lines,
        score: Math.max(0, ...wanted.map((query) => cosine(query, vector))),
      })),
    )
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, limit);
}
