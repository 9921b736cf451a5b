import { brotliCompressSync, constants, crc32 } from "node:zlib";

/** Only a larger file makes a larger block. No file spans two, so reading one file inflates one block. */
export const BLOCK_BYTES = 64 * 1024;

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
