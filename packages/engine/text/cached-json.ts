import * as z from "zod";
import type { Cache } from "../ports/cache.ts";
import { decodeText } from "./lines.ts";

/** Keys that were found to hold another format version. They are left for the Riffle that wrote them. */
const foreignKeys = new WeakMap<Cache, Set<string>>();

/** An absent, damaged or unknown entry reads as `undefined`. A format that changes takes a new key. */
export async function readCached<T>(cache: Cache, key: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const bytes = await cache.get(key);
  try {
    return bytes && schema.parse(JSON.parse(decodeText(bytes)), { reportInput: true });
  } catch (error) {
    const issues = error instanceof z.ZodError ? error.issues : [];
    if (issues.some(({ path, input }) => path.join() === "version" && typeof input === "number")) {
      foreignKeys.set(cache, (foreignKeys.get(cache) ?? new Set<string>()).add(key));
    }
    return undefined;
  }
}

export async function writeCached(cache: Cache, key: string, value: unknown): Promise<void> {
  if (!foreignKeys.get(cache)?.has(key)) await cache.put(key, Buffer.from(JSON.stringify(value)));
}
