import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { messageOf, PermanentError, RetryableError } from "@riffle/engine/errors";
import { MAX_FILE_BYTES, type RepositoryFile } from "@riffle/engine/ports/repository";
import { extract } from "tar-stream";

const MAX_UNPACKED_BYTES = 4 * 1024 ** 3;

/** With zlib's default of 16 KiB, handing chunks between threads costs more than inflating them. */
const CHUNK_BYTES = 256 * 1024;

/** The regular files of a forge's gzipped tar, without the one root folder that wraps them. */
export async function* readArchive(
  download: AsyncIterable<unknown>,
  wanted: (path: string, size: number) => boolean,
  maxBytes = MAX_UNPACKED_BYTES,
): AsyncGenerator<RepositoryFile> {
  const ready: RepositoryFile[] = [];
  const tar = extract();
  let failure: unknown;
  const closed = new Promise<void>((resolve) => tar.on("close", () => resolve()));
  tar.on("error", (error) => {
    failure = error;
  });
  tar.on("entry", ({ name, type, size = 0 }, entry, next) => {
    const path = name.slice(name.indexOf("/") + 1);
    const chunks: Uint8Array[] = [];
    const keep = type === "file" && size <= MAX_FILE_BYTES && wanted(path, size);
    entry.on("data", (chunk) => keep && chunk instanceof Uint8Array && chunks.push(chunk));
    entry.on("error", () => {});
    entry.on("end", () => {
      if (keep) ready.push({ path, bytes: Buffer.concat(chunks) });
      next();
    });
  });

  // A failure anywhere in the pipeline reaches the loop below.
  const inflated = pipeline(Readable.from(download), createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
  let unpacked = 0;
  try {
    for await (const chunk of inflated) {
      unpacked += chunk.length;
      if (unpacked > maxBytes) throw new PermanentError(`the archive unpacks to more than ${maxBytes} bytes`);
      if (!tar.write(chunk)) await drained(tar);
      if (failure) throw failure;
      yield* ready.splice(0);
    }
    tar.end(undefined);
    await closed;
    if (failure) throw failure;
    yield* ready;
  } catch (error) {
    if (error instanceof PermanentError) throw error;
    throw new RetryableError(`the repository's archive broke off: ${messageOf(error)}`, { cause: error });
  } finally {
    tar.destroy();
  }
}

function drained(tar: ReturnType<typeof extract>): Promise<void> {
  return new Promise((resolve) => {
    if (tar.destroyed) return resolve();
    const done = () => {
      tar.off("drain", done).off("close", done);
      resolve();
    };
    tar.on("drain", done).on("close", done);
  });
}
