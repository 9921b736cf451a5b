import type { Cache } from "@riffle/engine/ports/cache";

export function memoryCache(): Cache & { entries: Map<string, Uint8Array>; requests: number } {
  return {
    entries: new Map(),
    requests: 0,
    async get(key, range) {
      this.requests++;
      const bytes = this.entries.get(key);
      return range ? bytes?.slice(range.offset, range.offset + range.length) : bytes;
    },
    async put(key, bytes) {
      this.requests++;
      this.entries.set(key, bytes);
    },
  };
}
