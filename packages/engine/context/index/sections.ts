/** Typed arrays laid end to end, each behind its length and aligned, so that loading them parses nothing. */
export function joinSections(sections: readonly ArrayBufferView[]): Buffer {
  return Buffer.concat(
    sections.flatMap(({ buffer, byteOffset, byteLength }) => [
      new Uint8Array(Uint32Array.of(byteLength).buffer),
      new Uint8Array(buffer, byteOffset, byteLength),
      new Uint8Array(-byteLength & 3),
    ]),
  );
}

export interface SectionReader {
  bytes(): Buffer;
  words(): Uint32Array;
}

/** Hands back, in order, views of what `joinSections` wrote. */
export function readSections(joined: Uint8Array): SectionReader {
  const { buffer, byteOffset } = joined.byteOffset % 4 === 0 ? joined : new Uint8Array(joined);
  let at = byteOffset;
  const bytes = () => {
    const [length = 0] = new Uint32Array(buffer, at, 1);
    const section = Buffer.from(buffer, at + 4, length);
    at += 4 + length + (-length & 3);
    return section;
  };
  return {
    bytes,
    words() {
      const section = bytes();
      return new Uint32Array(buffer, section.byteOffset, section.length / 4);
    },
  };
}
