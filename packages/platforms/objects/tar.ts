import type { RepositoryFile } from "@riffle/engine/ports/repository";

const BLOCK = 512;
const MAX_HEADER_BYTES = 1024 * 1024;

function textAt(header: Buffer, start: number, length: number): string {
  const end = header.indexOf(0, start);
  return header.toString("utf8", start, end < 0 ? start + length : Math.min(end, start + length));
}

/**
 * The regular files of a ustar or pax archive, as `git archive` writes them. The stream libraries make a stream
 * for each entry, which costs twice as much as inflating the archive.
 */
export async function* untar(
  chunks: AsyncIterable<Buffer>,
  wanted: (path: string, size: number) => boolean,
): AsyncGenerator<RepositoryFile> {
  const source = chunks[Symbol.asyncIterator]();
  let rest: Buffer = Buffer.alloc(0);

  function take(length: number): Buffer {
    const taken = rest.subarray(0, length);
    rest = rest.subarray(length);
    return taken;
  }

  async function takeAcross(length: number, keep: boolean): Promise<Buffer> {
    const pieces: Buffer[] = [];
    for (let missing = length; missing > 0; ) {
      if (rest.length === 0) {
        const next = await source.next();
        if (next.done) throw new Error("the tar file is cut short");
        rest = next.value;
      }
      const piece = take(missing);
      missing -= piece.length;
      if (keep) pieces.push(piece);
    }
    return Buffer.concat(pieces);
  }

  try {
    for (let longPath: string | undefined; ; ) {
      const header = rest.length >= BLOCK ? take(BLOCK) : await takeAcross(BLOCK, true);
      if (header.every((byte) => byte === 0)) break;
      const size = Number.parseInt(textAt(header, 124, 12), 8);
      if (!textAt(header, 257, 6).startsWith("ustar") || !(size >= 0)) throw new Error("this is no tar file");
      const type = textAt(header, 156, 1);
      const prefix = textAt(header, 345, 155);
      const path = longPath ?? (prefix && `${prefix}/`) + textAt(header, 0, 100);
      const isWanted = (type === "0" || type === "") && wanted(path, size);
      const isPax = type === "x" && size <= MAX_HEADER_BYTES;

      const padded = Math.ceil(size / BLOCK) * BLOCK;
      const body = rest.length >= padded ? take(padded) : await takeAcross(padded, isWanted || isPax);
      longPath = isPax ? /(?:^|\n)\d+ path=([^\n]*)/.exec(body.toString("utf8", 0, size))?.[1] : undefined;
      if (isWanted) yield { path, bytes: body.subarray(0, size) };
    }
  } finally {
    await source.return?.();
  }
}
