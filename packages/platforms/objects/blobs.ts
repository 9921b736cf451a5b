import { blobId } from "@riffle/engine/context/index/blob-id";
import { MAX_FILE_BYTES, type Repository } from "@riffle/engine/ports/repository";
import pLimit from "p-limit";

/** A file as GraphQL gives it: the text may be absent, cut short or converted from another encoding. */
export interface BlobPreview {
  id: string;
  size: number;
  text: string | null;
}

export const PARALLEL_READS = 8;

/** Lets calls that start within a moment of each other share one GraphQL request. */
export const BATCHING = { maxBatchSize: 100, batchScheduleFn: (run: () => void) => void setImmediate(run) };

/** Takes the batched text wherever it hashes to the blob's id, and downloads the rest one by one. */
export function exactReader(
  preview: (commit: string, path: string) => Promise<BlobPreview | undefined>,
  download: (id: string) => Promise<Uint8Array | undefined>,
): Repository["read"] {
  const limit = pLimit(PARALLEL_READS);

  async function readOne(commit: string, path: string) {
    const blob = await preview(commit, path);
    if (!blob || blob.size > MAX_FILE_BYTES) return undefined;
    const bytes = Buffer.from(blob.text ?? "");
    return blobId(bytes, blob.id) === blob.id ? bytes : limit(download, blob.id);
  }

  return async (commit, paths) => {
    const contents = await Promise.all(paths.map((path) => readOne(commit, path)));
    const files = new Map<string, Uint8Array>();
    for (const [index, path] of paths.entries()) {
      const bytes = contents[index];
      if (bytes) files.set(path, bytes);
    }
    return files;
  };
}
