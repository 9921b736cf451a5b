import { brotliCompressSync, brotliDecompressSync, constants, crc32 } from "node:zlib";
import type { ByteRange } from "../../ports/cache.ts";

/** Only a larger file makes a larger block. No file spans two, so reading one file inflates one block. */
const BLOCK_BYTES = 64 * 1024;

/** Brotli's fastest level packs source nearly as well as deflate's, at several times the speed. */
const FASTEST = { params: { [constants.BROTLI_PARAM_QUALITY]: 0, [constants.BROTLI_PARAM_LGWIN]: 18 } };

export class PackWriter {
  private readonly blocks: Uint8Array[] = [];
  private pending = new Uint8Array(0);
  private pendingBytes = 0;

  add(bytes: Uint8Array): { block: number; offset: number } {
    if (this.pendingBytes + bytes.length > BLOCK_BYTES) this.closeBlock();
    if (this.pending.length < Math.max(bytes.length, BLOCK_BYTES))
      this.pending = new Uint8Array(bytes.length + BLOCK_BYTES);
    const place = { block: this.blocks.length, offset: this.pendingBytes };
    this.pending.set(bytes, this.pendingBytes);
    this.pendingBytes += bytes.length;
    return place;
  }

  private closeBlock(): void {
    this.blocks.push(brotliCompressSync(this.pending.subarray(0, this.pendingBytes), FASTEST));
    this.pendingBytes = 0;
  }

  finish(): { blocks: Uint8Array[]; blockEnds: Uint32Array; blockChecksums: Uint32Array } {
    this.closeBlock();
    let end = 0;
    return {
      blocks: this.blocks,
      blockEnds: Uint32Array.from(this.blocks, (block) => (end += block.length)),
      blockChecksums: Uint32Array.from(this.blocks, (block) => crc32(block)),
    };
  }
}

export interface PackLayout {
  blockEnds: Uint32Array;
  blockChecksums: Uint32Array;
}

/** Inflated blocks by number, or `undefined` when one of them is gone or damaged. */
type PackReader = (blocks: Iterable<number>) => Promise<Map<number, Buffer> | undefined>;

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

/** Transferring this much takes about as long as starting another request. */
const FREE_GAP = 512 * 1024;
/** Never transferred just to save a request. */
const WIDEST_GAP = 16 * 1024 * 1024;
const REQUESTS = 6;

/** Covers ascending, disjoint ranges with a few larger ones, leaving out the widest gaps. */
function coalesce(ranges: readonly ByteRange[]): ByteRange[] {
  const gaps = ranges.slice(1).map((range, before) => {
    const { offset = 0, length = 0 } = ranges[before] ?? {};
    return { range, width: range.offset - offset - length };
  });
  const starts = new Set(
    gaps
      .sort((a, b) => b.width - a.width)
      .filter(({ width }, rank) => width > (rank < REQUESTS - 1 ? FREE_GAP : WIDEST_GAP))
      .map(({ range }) => range),
  );
  const spans: ByteRange[] = [];
  for (const range of ranges) {
    const last = spans.at(-1);
    if (last && !starts.has(range)) last.length = range.offset + range.length - last.offset;
    else spans.push({ ...range });
  }
  return spans;
}
