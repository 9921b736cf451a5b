import { randomBytes } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { PermanentError, RetryableError } from "@riffle/engine/errors";
import { pack } from "tar-stream";
import { expect, test } from "vitest";
import { readArchive } from "./archive.ts";

const files = Array.from({ length: 40 }, (_, at) => ({ path: `${at}.bin`, bytes: randomBytes(at * 1999) }));
const packer = pack();
for (const { path, bytes } of files) packer.entry({ name: `root/${path}` }, bytes);
packer.finalize();
const tar = await buffer(packer);

async function unpack(archive, maxBytes) {
  const found = [];
  for await (const file of readArchive(new Blob([archive]).stream(), () => true, maxBytes)) found.push(file);
  return found;
}

test("files that span chunks arrive whole", async () => {
  const found = await unpack(gzipSync(tar));
  expect(found.map(({ path, bytes }, at) => [path, files[at].bytes.equals(bytes)])).toEqual(
    files.map(({ path }) => [path, true]),
  );
});

test.each([
  ["a cut download", gzipSync(tar).subarray(0, 500_000)],
  ["a cut tar", gzipSync(tar.subarray(0, 500_000))],
  ["no tar", gzipSync(randomBytes(600_000))],
  ["no gzip", Buffer.from("<html>")],
])("%s is an error, not a shorter repository", async (_name, archive) => {
  await expect(unpack(archive)).rejects.toThrow(RetryableError);
});

test("an archive past the limit is refused", async () => {
  await expect(unpack(gzipSync(tar), 100_000)).rejects.toThrow(PermanentError);
});

test("long and non-ASCII names arrive whole, and links and folders not at all", async () => {
  const names = [`${"deep/".repeat(30)}a.ts`, `${"n".repeat(200)}.ts`, "größe.ts", "short.ts"];
  const packer = pack();
  packer.entry({ name: `root/${"l".repeat(200)}`, type: "symlink", linkname: "short.ts" });
  packer.entry({ name: "root/deep/", type: "directory" });
  for (const name of names) packer.entry({ name: `root/${name}` }, name);
  packer.finalize();
  const found = await unpack(gzipSync(await buffer(packer)));
  expect(found.map(({ path, bytes }) => [path, bytes.toString()])).toEqual(names.map((name) => [name, name]));
});
