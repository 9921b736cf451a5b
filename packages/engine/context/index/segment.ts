import { crc32 } from "node:zlib";
import { type SegmentRef, segmentKey } from "./manifest.ts";
import { createPackReader } from "./pack.ts";
import type { Source } from "./source.ts";
import { blobIdAt, decodeTable, type Table } from "./table.ts";

/** One immutable object in the cache: a table, then the pack of its files' text, unless git has that at hand. */
export interface Segment {
  ref: SegmentRef;
  table: Table;
  /** Contents by path, or `undefined` when the pack turns out to be damaged or a blob is gone. */
  read(files: readonly number[]): Promise<Map<string, Uint8Array> | undefined>;
}

/** A pack this small comes with its table, which saves every later request. */
const SMALL_PACK = 2 * 1024 * 1024;

export async function loadSegment(source: Source, ref: SegmentRef): Promise<Segment | undefined> {
  const length = ref.tableBytes + (ref.packBytes <= SMALL_PACK ? ref.packBytes : 0);
  const bytes = await source.cache.get(segmentKey(ref), { offset: 0, length });
  const isSound = bytes?.length === length && crc32(bytes.subarray(0, ref.tableBytes)) === ref.checksum;
  return isSound ? openSegment(source, ref, bytes) : undefined;
}

/** `start` holds the table and any amount of the pack. */
export function openSegment({ cache, repository }: Source, ref: SegmentRef, start: Uint8Array): Segment {
  const table = decodeTable(start.subarray(0, ref.tableBytes));
  const readBlocks = createPackReader(table, start.subarray(ref.tableBytes), ({ offset, length }) =>
    cache.get(segmentKey(ref), { offset: ref.tableBytes + offset, length }),
  );

  async function* unpack(files: readonly number[]) {
    const blocks = await readBlocks(files.map((file) => table.blocks[file] ?? 0));
    for (const file of files) {
      const offset = table.offsets[file] ?? 0;
      const bytes = blocks?.get(table.blocks[file] ?? 0)?.subarray(offset, offset + (table.sizes[file] ?? 0));
      if (bytes) yield { path: table.paths[file] ?? "", bytes };
    }
  }

  return {
    ref,
    table,
    async read(files) {
      const blobs = files.map((file) => ({ path: table.paths[file] ?? "", id: blobIdAt(table, file) }));
      const contents = new Map<string, Uint8Array>();
      for await (const { path, bytes } of repository.readBlobs?.(blobs) ?? unpack(files))
        contents.set(path, bytes);
      if (blobs.every(({ path }) => contents.has(path))) return contents;
      // Other manifests name this segment too. Emptied, it is a miss for all of them.
      await cache.put(segmentKey(ref), new Uint8Array());
      return undefined;
    },
  };
}
