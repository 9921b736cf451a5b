import { mkdtempSync, rmSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DAY } from "@riffle/runtime/clock";
import { diskStore } from "@riffle/runtime/store/disk";
import { expect, onTestFinished, test } from "vitest";
import { tidy } from "./tidy.ts";

test("old cache entries go once a day, and a folder of git objects only as a whole", async () => {
  const folder = mkdtempSync(join(tmpdir(), "riffle-tidy-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const store = diskStore({ data: folder, cache: folder });
  const put = async (key: string, modifiedAt: number) => {
    await store.put(`cache/local/${key}`, new Uint8Array(1));
    utimesSync(join(folder, "cache/local", key), modifiedAt / 1000, modifiedAt / 1000);
  };
  const left = async () =>
    (await store.list("cache/")).map(({ key }) => key.slice("cache/local/".length)).sort();
  for (const key of ["a/index", "a/snapshots/old", "b/snapshots/old"]) await put(key, 0);
  await put("a/snapshots/new", Date.now());

  await tidy(store, {});
  expect(await left()).toEqual(["a/snapshots/new", "a/snapshots/old"]);
  await put("a/index", 0);
  await tidy(store, {});
  expect(await left()).toContain("a/index");
  await tidy(store, {}, Date.now() + DAY);
  expect(await left()).not.toContain("a/index");
});
