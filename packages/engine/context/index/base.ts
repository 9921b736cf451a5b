import { PermanentError } from "../../errors.ts";
import type { TreeEntry } from "../../ports/repository.ts";
import { blobId } from "./blob-id.ts";
import type { Segment } from "./segment.ts";
import { SegmentWriter } from "./segment-writer.ts";
import type { Source } from "./source.ts";

/** Bounds the memory that files read one by one can take. */
const FILES_PER_READ = 500;

/** Indexes a whole commit. The tree says what it holds; the archive is only a cheap way to get the bytes. */
export async function buildBase(source: Source, commit: string): Promise<Segment> {
  const { limits } = source;
  const writer = new SegmentWriter(source);
  const pending = new Map<string, TreeEntry>();
  for (const entry of shallowestFirst([...(await source.tree(commit)).values()], limits.files)) {
    const { path, id, size = 0 } = entry;
    if (source.isDenied(path)) writer.leaveOut(path, "denied", id);
    else if (size > limits.fileBytes) writer.leaveOut(path, "skipped", id);
    else if (pending.size >= limits.files) writer.leaveOut(path, "omitted", id);
    else pending.set(path, entry);
  }

  await takeFromArchive(source, commit, pending, writer);

  const hidden = [...pending.values()].slice(0, limits.hiddenFiles);
  while (hidden.length > 0 && !writer.isFull) {
    const entries = hidden.splice(0, FILES_PER_READ);
    const contents = await source.repository.read(
      commit,
      entries.map(({ path }) => path),
    );
    for (const { path, id } of entries) {
      const bytes = contents.get(path);
      if (bytes) writer.add(path, id, bytes);
      else writer.leaveOut(path, "missing", id);
      pending.delete(path);
    }
  }
  for (const { path, id } of pending.values()) writer.leaveOut(path, "omitted", id);
  return writer.store();
}

/** Deep folders hold the fixtures and copies of other projects, so they are the first to go. */
function shallowestFirst(entries: TreeEntry[], limit: number): TreeEntry[] {
  if (entries.length <= limit) return entries;
  return entries
    .map((entry) => ({ entry, depth: entry.path.split("/").length }))
    .sort((a, b) => a.depth - b.depth)
    .map(({ entry }) => entry);
}

async function takeFromArchive(
  source: Source,
  commit: string,
  pending: Map<string, TreeEntry>,
  writer: SegmentWriter,
) {
  const oversized: string[] = [];
  const wanted = (path: string, size: number) => {
    if (size <= source.limits.fileBytes) return pending.has(path);
    oversized.push(path);
    return false;
  };
  try {
    for await (const { path, bytes } of source.repository.stream(commit, wanted)) {
      const id = pending.get(path)?.id;
      const exact = id && matching(id, bytes);
      if (!id || !exact) continue;
      writer.add(path, id, exact);
      pending.delete(path);
      if (writer.isFull) break;
    }
  } catch (error) {
    // A forge may refuse the archive of a very large repository. Its files can still be read one by one.
    if (!(error instanceof PermanentError)) throw error;
  }
  for (const path of oversized) {
    const id = pending.get(path)?.id;
    if (pending.delete(path)) writer.leaveOut(path, "skipped", id);
  }
}

/** `eol=crlf` alters every file of some repositories, and undoing it is cheaper than fetching them all. */
function matching(id: string, bytes: Uint8Array): Uint8Array | undefined {
  if (blobId(bytes, id) === id) return bytes;
  const withLineFeeds = Buffer.from(Buffer.from(bytes).toString("latin1").replaceAll("\r\n", "\n"), "latin1");
  return blobId(withLineFeeds, id) === id ? withLineFeeds : undefined;
}
