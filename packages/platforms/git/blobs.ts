import type { RepositoryFile, TreeEntry } from "@riffle/engine/ports/repository";
import { type Git, startGit } from "./process.ts";

const NEWLINE = 10;

/** The entries' contents, in order, from one process. A blob that the clone lacks is passed over. */
export async function* readBlobs(
  git: Git,
  entries: readonly Pick<TreeEntry, "path" | "id">[],
): AsyncGenerator<RepositoryFile> {
  if (entries.length === 0) return;
  const ids = entries.map(({ id }) => `${id}\n`).join("");
  const { output, finished, stop } = startGit(git, ["cat-file", "--buffer", "--batch=%(objectsize)"], ids);
  const chunks: AsyncIterator<Buffer> = output[Symbol.asyncIterator]();
  let held: Buffer = Buffer.alloc(0);

  async function hold(length: number): Promise<void> {
    const parts = [held];
    for (let total = held.length; total < length; ) {
      const next = await chunks.next();
      if (next.done) {
        await finished;
        throw new Error("git cat-file ended early");
      }
      parts.push(next.value);
      total += next.value.length;
    }
    if (parts.length > 1) held = Buffer.concat(parts);
  }

  try {
    for (const { path } of entries) {
      while (!held.includes(NEWLINE)) await hold(held.length + 1);
      const start = held.indexOf(NEWLINE) + 1;
      const size = Number(held.toString("latin1", 0, start));
      held = held.subarray(start);
      if (Number.isNaN(size)) continue;
      await hold(size + 1);
      yield { path, bytes: new Uint8Array(held.subarray(0, size)) };
      held = held.subarray(size + 1);
    }
  } finally {
    output.destroy();
    stop();
  }
}
