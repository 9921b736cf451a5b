import { createHash } from "node:crypto";
import { crc32 } from "node:zlib";
import { isGenerated } from "../../change/file-type.ts";
import { decodeText, isBinary } from "../../text/lines.ts";
import { IdentifierWriter } from "./identifier-writer.ts";
import { type SegmentRef, segmentKey } from "./manifest.ts";
import { PackWriter } from "./pack.ts";
import { openSegment, type Segment } from "./segment.ts";
import type { Source } from "./source.ts";
import { type Absence, encodeTable } from "./table.ts";

/** Generators announce themselves at the top, and decoding whole files would cost more than indexing them. */
const HEAD_BYTES = 1024;
/** Past the end of an empty pack, so a reader without git finds the segment damaged and builds its own. */
const NOT_PACKED = { block: 1, offset: 0 };

export class SegmentWriter {
  private readonly source: Source;
  private readonly identifiers = new IdentifierWriter();
  private readonly pack = new PackWriter();
  private readonly texts: { path: string; id: string; size: number; block: number; offset: number }[] = [];
  private readonly absent: { path: string; id: string; absence: Absence }[] = [];
  private textBytes = 0;

  constructor(source: Source) {
    this.source = source;
  }

  get isFull(): boolean {
    return this.textBytes >= this.source.limits.bytes;
  }

  add(path: string, id: string, bytes: Uint8Array): void {
    const isTooLarge = bytes.length > this.source.limits.fileBytes;
    if (isTooLarge || isBinary(bytes) || isGenerated(decodeText(bytes.subarray(0, HEAD_BYTES)))) {
      this.leaveOut(path, "skipped", id);
      return;
    }
    this.identifiers.add(bytes);
    const place = this.source.repository.readBlobs ? NOT_PACKED : this.pack.add(bytes);
    this.texts.push({ path, id, size: bytes.length, ...place });
    this.textBytes += bytes.length;
  }

  leaveOut(path: string, absence: Absence, id = ""): void {
    this.absent.push({ path, id, absence });
  }

  /** Two builders of the same segment write the same bytes to the same key, so neither can lose. */
  async store(unfinished?: SegmentRef["unfinished"]): Promise<Segment> {
    const { texts, absent } = this;
    const files = [...texts, ...absent];
    const idDigits = files.some(({ id }) => id.length > 40) ? 64 : 40;
    const { blocks, ...layout } = this.pack.finish();
    const table = encodeTable({
      paths: files.map(({ path }) => path),
      ids: Buffer.from(files.map(({ id }) => id.padEnd(idDigits, "0")).join(""), "hex"),
      sizes: Uint32Array.from(texts, ({ size }) => size),
      blocks: Uint32Array.from(texts, ({ block }) => block),
      offsets: Uint32Array.from(texts, ({ offset }) => offset),
      absences: absent.map(({ absence }) => absence),
      identifiers: this.identifiers.finish(),
      ...layout,
    });
    const bytes = Buffer.concat([table, ...blocks]);
    const ref = {
      id: createHash("sha256").update(table).digest("hex"),
      tableBytes: table.length,
      packBytes: bytes.length - table.length,
      checksum: crc32(table),
      ...(unfinished && { unfinished }),
    };
    await this.source.cache.put(segmentKey(ref), bytes);
    return openSegment(this.source, ref, bytes);
  }
}
