import { PermanentError } from "../../errors.ts";
import { isThrottle } from "../../ports/deferrable.ts";
import { blobId } from "./blob-id.ts";
import type { Segment } from "./segment.ts";
import { SegmentWriter } from "./segment-writer.ts";
import { isIndexable, type ListedFile, type Source } from "./source.ts";
import { blobIdOf, entriesOf, readEntries } from "./stack.ts";

/** Bounds the memory that files read one by one can take. */
const FILES_PER_READ = 500;

/**
 * Indexes a whole commit, as far as a rate limit allows. The tree says what the commit holds; the archive is only a
 * cheap way to get the bytes.
 */
export async function buildBase(source: Source, commit: string): Promise<Segment> {
  const files = await source.tree(commit);
  return (files && (await buildChecked(source, commit, files))) ?? buildUnchecked(source, commit, !files);
}

/** Takes an unfinished base as far as the rate limit now allows. `undefined` when that is no further. */
export async function continueBase(source: Source, base: Segment): Promise<Segment | undefined> {
  const { unfinished } = base.ref;
  if (!unfinished) return undefined;
  const { commit, checked } = unfinished;
  if (checked) return readDeferred(source, commit, base);
  const files = await source.tree(commit);
  if (files?.length === 0) throw new PermanentError(`the commit ${commit} is gone`);
  return files && buildChecked(source, commit, files);
}

/** `undefined` when the archive is throttled. */
async function buildChecked(source: Source, commit: string, files: ListedFile[]) {
  const { limits } = source;
  const writer = new SegmentWriter(source);
  const pending = new Map<string, ListedFile>();
  for (const entry of shallowestFirst(files, limits.files)) {
    const { path, id, size = 0 } = entry;
    if (source.isDenied(path)) writer.leaveOut(path, "denied", id);
    else if (size > limits.fileBytes) writer.leaveOut(path, "skipped", id);
    else if (pending.size >= limits.files) writer.leaveOut(path, "omitted", id);
    else pending.set(path, entry);
  }

  const wanted = (path: string, size: number) => {
    const id = pending.get(path)?.id;
    if (size > limits.fileBytes && pending.delete(path)) writer.leaveOut(path, "skipped", id);
    return pending.has(path);
  };
  const isThrottled = await walkArchive(source, commit, writer, wanted, (path, bytes) => {
    const id = pending.get(path)?.id;
    const exact = id && (source.repository.readBlobs ? bytes : matching(id, bytes));
    if (id && exact && pending.delete(path)) writer.add(path, id, exact);
  });
  if (isThrottled) return undefined;

  const hidden = [...pending.values()];
  for (const { path, id } of hidden.splice(limits.hiddenFiles)) writer.leaveOut(path, "omitted", id);
  return storeWith(source, commit, writer, hidden);
}

/** The archive as it comes. Until the tree is listed, nothing tells which files it hides or alters. */
async function buildUnchecked(source: Source, commit: string, tryArchive: boolean): Promise<Segment> {
  const writer = new SegmentWriter(source);
  let room = source.limits.files;
  const wanted = (path: string, size: number) =>
    size <= source.limits.fileBytes && isIndexable(path) && !source.isDenied(path) && room-- > 0;
  const add = (path: string, bytes: Uint8Array) => writer.add(path, blobId(bytes, commit), bytes);
  if (tryArchive) await walkArchive(source, commit, writer, wanted, add);
  return writer.store({ commit, checked: false });
}

/** `base` again, with those of its deferred files that can now be read. */
async function readDeferred(source: Source, commit: string, base: Segment): Promise<Segment> {
  const writer = new SegmentWriter(source);
  const deferred: ListedFile[] = [];
  const entries = [...entriesOf([base])];
  while (entries.length > 0) {
    const batch = entries.splice(0, FILES_PER_READ);
    const texts = await readEntries(batch.flatMap(([, entry]) => (entry.absence ? [] : entry)));
    if (!texts) return buildBase(source, commit);
    for (const [path, entry] of batch) {
      const [id, bytes] = [blobIdOf(entry), texts.get(path)];
      if (source.isDenied(path)) writer.leaveOut(path, "denied", id);
      else if (bytes) writer.add(path, id, bytes);
      else if (entry.absence === "deferred") deferred.push({ path, id });
      else writer.leaveOut(path, entry.absence ?? "missing", id);
    }
  }
  return storeWith(source, commit, writer, deferred);
}

/** Reads these files one by one, and stores the segment. */
async function storeWith(source: Source, commit: string, writer: SegmentWriter, files: ListedFile[]) {
  let isUnfinished = false;
  for (let from = 0; from < files.length; from += FILES_PER_READ) {
    const batch = files.slice(from, from + FILES_PER_READ);
    const paths = batch.map(({ path }) => path);
    const contents = writer.isFull ? undefined : await readUntilThrottled(source, commit, paths);
    for (const { path, id } of batch) {
      const content = contents ? (contents.get(path) ?? "missing") : "omitted";
      if (typeof content === "string") writer.leaveOut(path, content, id);
      else writer.add(path, id, content);
      isUnfinished ||= content === "deferred";
    }
  }
  return writer.store(isUnfinished ? { commit, checked: true } : undefined);
}

async function readUntilThrottled({ repository }: Source, commit: string, paths: string[]) {
  const { deferrable } = repository;
  if (!deferrable) return repository.read(commit, paths);
  // One call a file, so that a throttle spares those that have arrived. They still travel in shared requests.
  const read = async (path: string) => {
    try {
      return [path, (await deferrable.read(commit, [path])).get(path)] as const;
    } catch (error) {
      if (isThrottle(error)) return [path, "deferred"] as const;
      throw error;
    }
  };
  return new Map<string, Uint8Array | "deferred" | undefined>(await Promise.all(paths.map(read)));
}

/** Deep folders hold the fixtures and copies of other projects, so they are the first to go. */
function shallowestFirst(entries: ListedFile[], limit: number): ListedFile[] {
  if (entries.length <= limit) return entries;
  return entries
    .map((entry) => ({ entry, depth: entry.path.split("/").length }))
    .sort((a, b) => a.depth - b.depth)
    .map(({ entry }) => entry);
}

/** Resolves to whether a rate limit kept the archive back. */
async function walkArchive(
  { repository }: Source,
  commit: string,
  writer: SegmentWriter,
  wanted: (path: string, size: number) => boolean,
  take: (path: string, bytes: Uint8Array) => void,
): Promise<boolean> {
  try {
    for await (const { path, bytes } of repository.stream(commit, wanted)) {
      take(path, bytes);
      if (writer.isFull) break;
    }
  } catch (error) {
    if (isThrottle(error)) return true;
    // A forge may refuse the archive of a very large repository. Its files can still be read one by one.
    if (!(error instanceof PermanentError)) throw error;
  }
  return false;
}

/** `eol=crlf` alters every file of some repositories, and undoing it is cheaper than fetching them all. */
function matching(id: string, bytes: Uint8Array): Uint8Array | undefined {
  if (blobId(bytes, id) === id) return bytes;
  const withLineFeeds = Buffer.from(Buffer.from(bytes).toString("latin1").replaceAll("\r\n", "\n"), "latin1");
  return blobId(withLineFeeds, id) === id ? withLineFeeds : undefined;
}
