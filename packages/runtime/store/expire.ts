import { DAY } from "../clock.ts";
import type { ServerSettings } from "../settings/server.ts";
import { EXPIRING_AREAS } from "./keys.ts";
import type { Store } from "./store.ts";

/** Does on disk what the bucket's lifecycle rules do in a deployment. */
export async function expire(store: Store, settings: ServerSettings, now: number): Promise<void> {
  for (const area of EXPIRING_AREAS) {
    const days = area === "cache" ? settings.RIFFLE_CACHE_DAYS : settings.RIFFLE_ARTIFACT_DAYS;
    for (const { key, modifiedAt } of await store.list(`${area}/`)) {
      if (now - modifiedAt > days * DAY) await store.delete(key);
    }
  }
}
