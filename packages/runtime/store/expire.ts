import { DAY } from "../clock.ts";
import type { ServerSettings } from "../settings/table.ts";
import { EXPIRING_AREAS } from "./keys.ts";
import type { Store } from "./store.ts";

/** A folder of git objects goes whole, since its newer trees name its older blobs. */
const unitOf = (key: string) => key.replace(/(?<=\/snapshots\/).*/, "");

/** Does on disk what the bucket's lifecycle rules do in a deployment. */
export async function expire(store: Store, settings: ServerSettings, now: number): Promise<void> {
  for (const area of EXPIRING_AREAS) {
    const days = area === "cache" ? settings.RIFFLE_CACHE_DAYS : settings.RIFFLE_ARTIFACT_DAYS;
    const objects = await store.list(`${area}/`);
    const inUse = new Set(
      objects.filter(({ modifiedAt }) => now - modifiedAt <= days * DAY).map(({ key }) => unitOf(key)),
    );
    for (const { key } of objects) if (!inUse.has(unitOf(key))) await store.delete(key);
  }
}
