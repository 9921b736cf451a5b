import type * as z from "zod";
import type { Cache } from "../ports/cache.ts";
import { decodeText } from "./lines.ts";

/** An absent, damaged or unknown entry reads as `undefined`. */
export async function readCached<T>(cache: Cache, key: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const bytes = await cache.get(key);
  try {
    return bytes && schema.parse(JSON.parse(decodeText(bytes)));
  } catch {
    return undefined;
  }
}

export function writeCached(cache: Cache, key: string, value: unknown): Promise<void> {
  return cache.put(key, Buffer.from(JSON.stringify(value)));
}
