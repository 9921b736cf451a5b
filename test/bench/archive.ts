// Streaming a repository's archive, against the floor: one synchronous gunzip and a walk over the tar headers.
import "./support/setup.ts";
import { execFileSync } from "node:child_process";
import { readArchive } from "@riffle/platforms/objects/archive";
import { cloneOf } from "./support/clones.ts";
import { needs } from "./support/options.ts";
import { tarFiles } from "./support/tar-floor.ts";
import { repeat, rounded, timed } from "./support/timing.ts";

needs("the archive reader", "repos");

async function streamed(archive) {
  async function* packets() {
    for (let at = 0; at < archive.length; at += 65_536) yield archive.subarray(at, at + 65_536);
  }
  let files = 0;
  for await (const _ of readArchive(packets(), () => true)) files++;
  return files;
}

const fastest = async (run) => Math.min(...(await repeat(5, () => timed(run))).map(({ cpu }) => cpu));

const rows = [];
const FOLDERS = {
  "google-gemini/gemini-cli": "packages/cli",
  "libsdl-org/SDL": "src",
  "sveltejs/svelte": "packages",
};
for (const [name, folder] of Object.entries(FOLDERS)) {
  const git = ["-C", cloneOf(name), "archive", "--format=tar.gz", "--prefix=root/", "HEAD", folder];
  const archive = execFileSync("git", git, { maxBuffer: 2 ** 30 });
  const floorMs = await fastest(() => tarFiles(archive));
  const ms = await fastest(() => streamed(archive));
  rows.push({
    name,
    files: await streamed(archive),
    "floor, CPU ms": floorMs,
    "streamed, CPU ms": ms,
    ratio: rounded(ms / floorMs, 2),
  });
}
console.table(rows);
