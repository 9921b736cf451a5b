import { createHash } from "node:crypto";
import { createReadStream, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { openSnapshot } from "@riffle/engine/context/index/open";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { readArchive } from "@riffle/platforms/objects/archive";
import { MemoryRepository } from "../../support/memory-repository.ts";
import { argument, cacheIn, cpuMilliseconds, folder, report } from "./subject.ts";

const archive = join(folder, "archive.tar.gz");

/** The least that any reader must do: one gunzip, a walk over the headers, and each file's SHA-1. */
function floor() {
  const tar = gunzipSync(readFileSync(archive), { chunkSize: 1 << 20 });
  for (let at = 0; tar[at]; ) {
    const size = Number.parseInt(tar.toString("latin1", at + 124, at + 135), 8);
    createHash("sha1")
      .update(tar.subarray(at + 512, at + 512 + size))
      .digest("hex");
    at += 512 + Math.ceil(size / 512) * 512;
  }
}

async function index() {
  const tree = JSON.parse(readFileSync(join(folder, "tree.json"), "utf8"));
  const repository = Object.assign(new MemoryRepository(), {
    list: async () => tree,
    stream: (_: string, wanted: (path: string, size: number) => boolean) =>
      readArchive(createReadStream(archive, { highWaterMark: 1 << 20 }), wanted),
  });
  rmSync(join(folder, "cold"), { recursive: true, force: true });
  const cache = cacheIn("cold");
  const { put } = cache;
  let stored = 0;
  cache.put = (key, bytes) => put(key, bytes).finally(() => (stored += bytes.length));
  const { isDenied } = createRedactor();
  const ms = await cpuMilliseconds(async () => {
    const { notes } = await openSnapshot({ repository, cache, commit: "head", isDenied });
    if (notes.length > 0) throw new Error(notes.join(" "));
  });
  return {
    ms,
    "peak MB": Math.round(process.resourceUsage().maxRSS / 1024),
    "stored MB": Math.round(stored / 1e6),
  };
}

report(argument === "floor" ? { ms: await cpuMilliseconds(floor) } : await index());
