import { brotliCompressSync, constants, crc32 } from "node:zlib";

/** A block closes once it holds this much. No file spans two, so reading one file inflates one block. */
const BLOCK_BYTES = 64 * 1024;

/** Brotli's fastest level packs source nearly as well as deflate's, at several times the speed. */
const FASTEST = { params: { [constants.BROTLI_PARAM_QUALITY]: 0, [constants.BROTLI_PARAM_LGWIN]: 18 } };

export class PackWriter {
  private readonly blocks: Uint8Array[] = [];
  private pending: Uint8Array[] = [];
  private pendingBytes = 0;

  add(bytes: Uint8Array): { block: number; offset: number } {
    const place = { block: this.blocks.length, offset: this.pendingBytes };
    this.pending.push(bytes);
    this.pendingBytes += bytes.length;
    if (this.pendingBytes >= BLOCK_BYTES) this.closeBlock();
    return place;
  }

  private closeBlock(): void {
    // The copy lets go of the larger buffer that zlib wrote into.
    this.blocks.push(new Uint8Array(brotliCompressSync(Buffer.concat(this.pending), FASTEST)));
    this.pending = [];
    this.pendingBytes = 0;
  }

  finish(): { blocks: Uint8Array[]; blockEnds: Uint32Array; blockChecksums: Uint32Array } {
    if (this.pending.length > 0) this.closeBlock();
    let end = 0;
    return {
      blocks: this.blocks,
      blockEnds: Uint32Array.from(this.blocks, (block) => (end += block.length)),
      blockChecksums: Uint32Array.from(this.blocks, (block) => crc32(block)),
    };
  }
}
