import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { messageOf, PermanentError, RetryableError } from "@riffle/engine/errors";
import { MAX_FILE_BYTES, type RepositoryFile } from "@riffle/engine/ports/repository";
import { untar } from "./tar.ts";

const MAX_UNPACKED_BYTES = 4 * 1024 ** 3;

/** With zlib's default of 16 KiB, handing chunks between threads costs more than inflating them. */
const CHUNK_BYTES = 1024 * 1024;

/** The regular files of a forge's gzipped tar, without the one root folder that wraps them. */
export async function* readArchive(
  download: AsyncIterable<unknown>,
  wanted: (path: string, size: number) => boolean,
  maxBytes = MAX_UNPACKED_BYTES,
): AsyncGenerator<RepositoryFile> {
  const unwrapped = (path: string) => path.slice(path.indexOf("/") + 1);
  const isWanted = (path: string, size: number) => size <= MAX_FILE_BYTES && wanted(unwrapped(path), size);
  try {
    for await (const { path, bytes } of untar(inflate(download, maxBytes), isWanted)) {
      yield { path: unwrapped(path), bytes };
    }
  } catch (error) {
    if (error instanceof PermanentError) throw error;
    throw new RetryableError(`the repository's archive broke off: ${messageOf(error)}`, { cause: error });
  }
}

async function* inflate(download: AsyncIterable<unknown>, maxBytes: number): AsyncGenerator<Buffer> {
  // A failure anywhere in the pipeline reaches the loop below.
  const inflated = pipeline(Readable.from(download), createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
  let unpacked = 0;
  for await (const chunk of inflated) {
    unpacked += chunk.length;
    if (unpacked > maxBytes) throw new PermanentError(`the archive unpacks to more than ${maxBytes} bytes`);
    yield chunk;
  }
}
