import { RetryableError } from "@riffle/engine/errors";
import type { Cache } from "@riffle/engine/ports/cache";
import { digest } from "@riffle/engine/text/digest";
import { prefixOf, type RepositoryId } from "./keys.ts";
import type { Store } from "./store.ts";

export interface CountingCache extends Cache {
  readonly counts: { hits: number; misses: number };
}

/** One repository's cache. Keys are hashed, so that none can leave its prefix or name a file of the code. */
export function storeCache(store: Store, repository: RepositoryId): CountingCache {
  const keyOf = (key: string) => `${prefixOf("cache", repository)}${digest(key)}`;
  const counts = { hits: 0, misses: 0 };
  return {
    counts,
    async get(key, range) {
      const read = range ? store.getRange(keyOf(key), range) : store.get(keyOf(key)).then((o) => o?.bytes);
      const bytes = await read.catch(missOnOutage);
      counts[bytes ? "hits" : "misses"]++;
      return bytes;
    },
    put: (key, bytes) => store.put(keyOf(key), bytes).catch(missOnOutage),
  };
}

function missOnOutage(error: unknown): undefined {
  if (!(error instanceof RetryableError)) throw error;
}
