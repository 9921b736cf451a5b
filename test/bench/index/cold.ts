import { createHash } from "node:crypto";
import { createReadStream, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { openSnapshot } from "@riffle/engine/context/index/open";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { readArchive } from "@riffle/platforms/objects/archive";
import { MemoryRepository } from "../../support/memory-repository.ts";
import { tarFiles } from "../support/tar-floor.ts";
import { peakMegabytes, timed } from "../support/timing.ts";
import { argument, cacheIn, folder, report } from "./subject.ts";

const archive = join(folder, "archive.tar.gz");

function floor() {
  for (const bytes of tarFiles(readFileSync(archive))) createHash("sha1").update(bytes).digest("hex");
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
  const { cpu: ms } = await timed(async () => {
    const { notes } = await openSnapshot({ repository, cache, commit: "head", isDenied });
    if (notes.length > 0) throw new Error(notes.join(" "));
  });
  return {
    ms,
    "peak MB": peakMegabytes(),
    "stored MB": Math.round(stored / 1e6),
  };
}

report(argument === "floor" ? { ms: (await timed(floor)).cpu } : await index());
