import { createWriteStream, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { pack } from "tar-stream";
import { git } from "../support/clones.ts";
import { filledRepository, folder, project, report } from "./subject.ts";

const repository = await filledRepository();
const head = git(project, "rev-parse", "HEAD");
writeFileSync(join(folder, "tree.json"), JSON.stringify(await repository.list(head, "", "all")));

const tar = pack();
const written = pipeline(tar, createGzip(), createWriteStream(join(folder, "archive.tar.gz")));
let total = 0;
for await (const { path, bytes } of repository.stream(head, () => true)) {
  total += bytes.length;
  await new Promise((done) => tar.entry({ name: `root/${path}` }, Buffer.from(bytes), done));
}
tar.finalize();
await written;
report({ megabytes: Math.round(total / 1e6) });
