import { expect, it } from "vitest";
import { memoryCache } from "../../../../test/support/memory-cache.ts";
import { Parses } from "./parses.ts";
import { parseSource } from "./source.ts";
import type { Structure } from "./structure.ts";

const structure = (prose: number[]): Structure => ({
  definitions: [],
  imports: [],
  exports: [],
  prose,
  parsed: "whole",
});

async function reviewUsing(cache, used: Record<string, Structure> = {}) {
  const parses = new Parses();
  await parses.load(cache, "change");
  for (const [key, value] of Object.entries(used)) parses.use(key, value);
  await parses.save(cache, "change");
  return parses;
}

it("gives a later review what was parsed, for the same text only", async () => {
  const [cache, first] = [memoryCache(), new Parses()];
  const keys: string[] = [];
  const use = first.use.bind(first);
  first.use = (key, value) => keys.push(key) && use(key, value);
  const { definitions } = await parseSource("a.ts", "function total() {}", { parses: first });
  await first.save(cache, "change");
  expect((await reviewUsing(cache)).get(keys[0])?.definitions).toEqual(definitions);

  const parses = await reviewUsing(cache, { [keys[0]]: structure([]) });
  expect((await parseSource("a.ts", "function total() {}", { parses })).definitions).toEqual([]);
  expect((await parseSource("a.ts", "function other() {}", { parses })).definitions).toHaveLength(1);
});

it("keeps the newest when room runs out", async () => {
  const cache = memoryCache();
  const large = structure(Array(200_000).fill(1));
  for (const key of ["a", "b", "c"]) await reviewUsing(cache, { [key]: large });
  const later = await reviewUsing(cache);
  expect(["a", "b", "c"].filter((key) => later.get(key))).toEqual(["b", "c"]);
});

it("takes nothing from a damaged entry", async () => {
  const cache = memoryCache();
  await reviewUsing(cache, { a: structure([7, 9]) });
  const [[key, bytes]] = cache.entries;
  await cache.put(key, Buffer.from(Buffer.from(bytes).toString().replace("[7,9]", "[7,8]")));
  expect((await reviewUsing(cache)).get("a")).toBeUndefined();
});
