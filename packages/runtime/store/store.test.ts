import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PermanentError, RetryableError } from "@riffle/engine/errors";
import { afterAll, describe, expect, it } from "vitest";
import * as z from "zod";
import { startLocalAws } from "../../../test/support/local-aws.ts";
import { memoryStore } from "../../../test/support/memory-store.ts";
import { DAY } from "../clock.ts";
import { readRecord, updateRecord } from "../records/record.ts";
import { ServerSettings } from "../settings/table.ts";
import { storeCache } from "./cache.ts";
import { diskStore } from "./disk.ts";
import { expire } from "./expire.ts";
import { s3Store } from "./s3.ts";

const aws = await startLocalAws();
const root = mkdtempSync(join(tmpdir(), "riffle-store-"));
afterAll(async () => {
  await aws.close();
  rmSync(root, { recursive: true });
});

const bytes = (text) => Buffer.from(text);
const text = (value) => value && Buffer.from(value).toString();
const folders = () => ({ data: mkdtempSync(join(root, "data-")), cache: mkdtempSync(join(root, "cache-")) });
const slot = {
  key: "state/github/1/list.json",
  schema: z.object({ version: z.literal(1), items: z.array(z.number()) }),
  initial: { version: 1, items: [] },
};
const append = (item) => (record) => ({ ...record, items: [...record.items, item] });

/** Each yields a function that opens the same objects anew, as another process would. */
const kinds = {
  async s3() {
    const [bucket, client] = [await aws.createBucket(), aws.s3()];
    return () => s3Store(bucket, client);
  },
  async disk() {
    const where = folders();
    return () => diskStore(where);
  },
  async memory() {
    const store = memoryStore();
    return () => ({ ...store });
  },
};

describe.each(Object.entries(kinds))("a store on %s", (_, create) => {
  it("returns what was put, whole or by range, and nothing for a missing key", async () => {
    const store = (await create())();
    await store.put("cache/a/b", bytes("0123456789"));
    const range = async (offset, length) => text(await store.getRange("cache/a/b", { offset, length }));
    expect(text((await store.get("cache/a/b"))!.bytes)).toBe("0123456789");
    expect([await range(2, 3), await range(8, 5), await range(20, 5), await range(3, 0)]).toEqual([
      "234",
      "89",
      "",
      "",
    ]);
    expect(await store.get("cache/a/c")).toBeUndefined();
    expect(await store.getRange("cache/a/c", { offset: 0, length: 1 })).toBeUndefined();
  });

  it("writes conditionally", async () => {
    const store = (await create())();
    expect(await store.putIf("state/k", bytes("1"), undefined)).toBe(true);
    expect(await store.putIf("state/k", bytes("x"), undefined)).toBe(false);
    const { etag } = (await store.get("state/k"))!;
    expect(await store.putIf("state/k", bytes("2"), etag)).toBe(true);
    expect(await store.putIf("state/k", bytes("x"), etag)).toBe(false);
    const second = (await store.get("state/k"))!;
    expect(text(second.bytes)).toBe("2");
    await store.delete("state/k");
    await store.delete("state/k");
    expect(await store.putIf("state/k", bytes("x"), second.etag)).toBe(false);
  });

  it("lists and erases one prefix, and not its neighbour", async () => {
    const store = (await create())();
    for (const key of ["state/g/1/b", "state/g/1/a/deep", "state/g/12/a"]) await store.put(key, bytes("x"));
    const keys = async (prefix) => (await store.list(prefix)).map(({ key }) => key);
    expect(await keys("state/g/1/")).toEqual(["state/g/1/a/deep", "state/g/1/b"]);
    expect(await store.erase("state/g/1/")).toBe(2);
    expect(await keys("state/")).toEqual(["state/g/12/a"]);
    expect(await keys("memory/")).toEqual([]);
  });

  it("keeps the updates of 50 concurrent writers", async () => {
    const open = await create();
    const items = Array.from({ length: 50 }, (_, index) => index);
    await Promise.all(items.map((item) => updateRecord(open(), slot, append(item))));
    expect((await readRecord(open(), slot)).items.toSorted((a, b) => a - b)).toEqual(items);
  });

  it.each([
    ['{"version":2,"things":[]}', /format version 2.*Upgrade Riffle/],
    ['{"version":1,"items":"secret"}', /list.json is damaged at items/],
    ["secret", /list.json is not JSON/],
  ])("refuses %s and leaves it as it is", async (body, message) => {
    const store = (await create())();
    await store.put(slot.key, bytes(body));
    await expect(updateRecord(store, slot, append(1))).rejects.toThrow(message);
    expect(text((await store.get(slot.key))!.bytes)).toBe(body);
  });
});

describe("S3's failures", () => {
  /** `fault` stands in for the first write, and is given a function that lets it through. */
  async function faulty(fault) {
    const [bucket, client] = [await aws.createBucket(), aws.s3()];
    let armed = true;
    client.middlewareStack.add((next, { commandName }) => (args) => {
      if (commandName !== "PutObjectCommand" || !armed) return next(args);
      armed = false;
      return fault(() => next(args), s3Store(bucket, aws.s3()));
    });
    return s3Store(bucket, client);
  }
  const answer = (name, httpStatusCode) =>
    Object.assign(new Error(name), { name, $metadata: { httpStatusCode } });

  it.each([
    ["ConditionalRequestConflict", 409],
    ["NoSuchKey", 404],
    ["SlowDown", 503],
  ])("tries again after %s", async (name, status) => {
    const store = await faulty(() => Promise.reject(answer(name, status)));
    expect((await updateRecord(store, slot, append(1))).items).toEqual([1]);
  });

  it.each([
    ["a lost answer", new Error("socket hang up")],
    ["the 412 that the SDK's own retry gets", answer("PreconditionFailed", 412)],
  ])("applies an update once after %s, though another writer followed", async (_, error) => {
    const store = await faulty(async (land, other) => {
      await land();
      await updateRecord(other, slot, append(2));
      throw error;
    });
    await updateRecord(store, slot, append(1));
    expect((await readRecord(store, slot)).items).toEqual([1, 2]);
  });

  it("does not take a missing bucket for a missing key", async () => {
    await expect(s3Store("absent", aws.s3()).get("state/k")).rejects.toThrow(PermanentError);
  });
});

it("keeps files inside its folders, private, and the cache apart", async () => {
  const where = folders();
  const store = diskStore(where);
  for (const key of ["../x", "state/../../x", "/x", ""]) {
    await expect(store.put(key, bytes("x"))).rejects.toThrow("no valid key");
  }
  await store.put("cache/x", bytes("x"));
  expect(statSync(join(where.cache, "cache/x")).mode & 0o777).toBe(0o600);
});

it("gives each repository its own cache, in which an outage is a miss", async () => {
  const store = memoryStore();
  const [one, two] = ["1", "2"].map((id) => storeCache(store, { forge: "github", id }));
  await one.put("../2/key", bytes("x"));
  expect([text(await one.get("../2/key")), await two.get("../2/key")]).toEqual(["x", undefined]);
  store.get = () => Promise.reject(new RetryableError("down"));
  expect(await one.get("../2/key")).toBeUndefined();
  expect(one.counts).toEqual({ hits: 1, misses: 1 });
});

it("expires the cache before artifacts, and never state or memory", async () => {
  const store = memoryStore(() => 0);
  for (const area of ["cache", "artifacts", "state", "memory"]) await store.put(`${area}/x`, bytes("x"));
  await expire(store, ServerSettings.parse({}), 31 * DAY);
  expect([...store.objects.keys()]).toEqual(["artifacts/x", "state/x", "memory/x"]);
  await expire(store, ServerSettings.parse({}), 9000 * DAY);
  expect([...store.objects.keys()]).toEqual(["state/x", "memory/x"]);
});
