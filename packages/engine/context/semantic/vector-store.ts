import { crc32 } from "node:zlib";
import * as z from "zod";
import type { Cache } from "../../ports/cache.ts";
import { digest } from "../../text/digest.ts";
import type { LineRange } from "../../text/lines.ts";
import { joinSections, readSections } from "../index/sections.ts";

export interface Passage extends LineRange {
  vector: Int8Array;
}

/** The passages of one blob. The path is where it was last seen: it counts only while that path has this blob. */
export interface EmbeddedFile {
  path: string;
  blob: string;
  passages: Passage[];
}

const Listing = z.array(
  z.object({
    path: z.string(),
    blob: z.string(),
    passages: z.array(z.object({ startLine: z.int(), endLine: z.int() })),
  }),
);

const keyOf = (embedderId: string) => `semantic/v1/vectors/${digest(embedderId)}`;

/** One object holds all of a repository's vectors, so a search costs one request. A damaged one reads as empty. */
export async function readVectors(cache: Cache, embedderId: string): Promise<EmbeddedFile[]> {
  const stored = await cache.get(keyOf(embedderId));
  try {
    const outer = readSections(stored ?? new Uint8Array());
    const [[checksum], body] = [outer.words(), outer.bytes()];
    if (checksum !== crc32(body)) return [];
    const { bytes } = readSections(body);
    const nextVector = () => {
      const { buffer, byteOffset, length } = bytes();
      return new Int8Array(buffer, byteOffset, length);
    };
    return Listing.parse(JSON.parse(bytes().toString())).map((file) => ({
      ...file,
      passages: file.passages.map((lines) => ({ ...lines, vector: nextVector() })),
    }));
  } catch {
    return [];
  }
}

export function writeVectors(
  cache: Cache,
  embedderId: string,
  files: readonly EmbeddedFile[],
): Promise<void> {
  const vectors = files.flatMap(({ passages }) => passages.map(({ vector }) => vector));
  const body = joinSections([Buffer.from(JSON.stringify(Listing.parse(files))), ...vectors]);
  return cache.put(keyOf(embedderId), joinSections([Uint32Array.of(crc32(body)), body]));
}

/** A byte for each dimension: a quarter of the size, and the order of cosines hardly changes. */
export function quantize(vector: readonly number[]): Int8Array {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  return Int8Array.from(vector, (value) => Math.round((127 * value) / largest));
}

/** 0 for vectors of different lengths, as after a change of model behind one name. */
export function cosine(a: Int8Array, b: Int8Array): number {
  if (a.length !== b.length) return 0;
  let [product, squaresA, squaresB] = [0, 0, 0];
  for (let at = 0; at < a.length; at++) {
    const [x, y] = [a[at] ?? 0, b[at] ?? 0];
    product += x * y;
    squaresA += x * x;
    squaresB += y * y;
  }
  return product / (Math.sqrt(squaresA * squaresB) || 1);
}
