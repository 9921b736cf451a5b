import { brotliDecompressSync, crc32 } from "node:zlib";
import type { ByteRange } from "../../ports/cache.ts";
import { coalesce } from "./coalesce.ts";
import { BLOCK_BYTES } from "./pack-writer.ts";

export interface PackLayout {
  blockEnds: Uint32Array;
  blockChecksums: Uint32Array;
}

/** Inflated blocks by number, or `undefined` when one of them is gone or damaged. */
export type PackReader = (blocks: Iterable<number>) => Promise<Map<number, Buffer> | undefined>;

/** Keeps what it has fetched, gaps included, so later reads seldom need a request. */
export function createPackReader(
  { blockEnds, blockChecksums }: PackLayout,
  alreadyFetched: Uint8Array,
  fetchRange: (range: ByteRange) => Promise<Uint8Array | undefined>,
): PackReader {
  const spans = [
    {
      offset: 0,
      length: alreadyFetched.length,
      bytes: Promise.resolve<Uint8Array | undefined>(alreadyFetched),
    },
  ];
  const rangeOf = (block: number): ByteRange => {
    const offset = blockEnds[block - 1] ?? 0;
    return { offset, length: (blockEnds[block] ?? 0) - offset };
  };
  const spanOver = ({ offset, length }: ByteRange) =>
    spans.find((span) => span.offset <= offset && offset + length <= span.offset + span.length);

  return async (blocks) => {
    const wanted = [...new Set(blocks)].sort((a, b) => a - b);
    const absent = wanted.map(rangeOf).filter((range) => !spanOver(range));
    for (const range of coalesce(absent)) spans.push({ ...range, bytes: fetchRange(range) });

    const inflated = new Map<number, Buffer>();
    for (const block of wanted) {
      const range = rangeOf(block);
      const span = spanOver(range);
      const start = range.offset - (span?.offset ?? 0);
      const packed = (await span?.bytes)?.subarray(start, start + range.length);
      if (!packed || crc32(packed) !== blockChecksums[block]) return undefined;
      inflated.set(block, brotliDecompressSync(packed, { chunkSize: BLOCK_BYTES + 1 }));
    }
    return inflated;
  };
}
