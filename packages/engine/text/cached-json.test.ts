import { expect, test } from "vitest";
import * as z from "zod";
import { memoryCache } from "../../../test/support/memory-cache.ts";
import { readCached, writeCached } from "./cached-json.ts";

test.each([
  ["a damaged entry is replaced", '{"version":1', '{"version":1}'],
  ["an entry of a newer version is refused and kept", '{"version":2}', '{"version":2}'],
])("%s", async (_, before, after) => {
  const cache = memoryCache();
  await cache.put("key", Buffer.from(before));
  expect(await readCached(cache, "key", z.object({ version: z.literal(1) }))).toBeUndefined();
  await writeCached(cache, "key", { version: 1 });
  expect(String(await cache.get("key"))).toBe(after);
});
