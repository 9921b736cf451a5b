// Streaming a repository's archive, against the floor: one synchronous gunzip and a walk over the tar headers.
import "../offline.ts";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import { readArchive } from "@riffle/platforms/objects/archive";

const { values } = parseArgs({ strict: false, options: { repos: { type: "string" } } });
if (!values.repos) throw new Error("give --repos DIR, holding <owner>/<name> clones");

function floor(archive) {
  const tar = gunzipSync(archive, { chunkSize: 1 << 20 });
  let files = 0;
  for (let at = 0; tar[at]; ) {
    if (tar[at + 156] === 48) files++;
    at += 512 + Math.ceil(Number.parseInt(tar.toString("latin1", at + 124, at + 135), 8) / 512) * 512;
  }
  return files;
}

async function streamed(archive) {
  async function* packets() {
    for (let at = 0; at < archive.length; at += 65_536) yield archive.subarray(at, at + 65_536);
  }
  let files = 0;
  for await (const _ of readArchive(packets(), () => true)) files++;
  return files;
}

async function fastest(run) {
  let [best, files] = [Number.POSITIVE_INFINITY, 0];
  for (let round = 0; round < 5; round++) {
    const start = process.cpuUsage();
    files = await run();
    const { user, system } = process.cpuUsage(start);
    best = Math.min(best, Math.round((user + system) / 1000));
  }
  return [best, files];
}

const rows = [];
const FOLDERS = {
  "google-gemini/gemini-cli": "packages/cli",
  "libsdl-org/SDL": "src",
  "sveltejs/svelte": "packages",
};
for (const [name, folder] of Object.entries(FOLDERS)) {
  const git = [
    "-C",
    join(values.repos, name),
    "archive",
    "--format=tar.gz",
    "--prefix=root/",
    "HEAD",
    folder,
  ];
  const archive = execFileSync("git", git, { maxBuffer: 2 ** 30 });
  const [floorMs] = await fastest(() => floor(archive));
  const [ms, files] = await fastest(() => streamed(archive));
  rows.push({
    name,
    files,
    "floor, CPU ms": floorMs,
    "streamed, CPU ms": ms,
    ratio: Number((ms / floorMs).toFixed(2)),
  });
}
console.table(rows);
