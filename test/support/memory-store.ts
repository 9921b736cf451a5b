import type { Store } from "@riffle/runtime/store/store";

export function memoryStore(now: () => number = Date.now) {
  const objects = new Map<string, { bytes: Uint8Array; etag: string; modifiedAt: number }>();
  let writes = 0;
  const write = (key: string, bytes: Uint8Array) =>
    objects.set(key, { bytes: Uint8Array.from(bytes), etag: String(++writes), modifiedAt: now() });
  const below = (prefix: string) => [...objects.keys()].filter((key) => key.startsWith(prefix)).sort();
  const store: Store = {
    get: async (key) => objects.get(key),
    getRange: async (key, { offset, length }) => objects.get(key)?.bytes.slice(offset, offset + length),
    put: async (key, bytes) => void write(key, bytes),
    putIf: async (key, bytes, etag) => objects.get(key)?.etag === etag && Boolean(write(key, bytes)),
    list: async (prefix) => below(prefix).map((key) => ({ key, modifiedAt: objects.get(key)!.modifiedAt })),
    delete: async (key) => void objects.delete(key),
    erase: async (prefix) => below(prefix).filter((key) => objects.delete(key)).length,
  };
  return Object.assign(store, { objects });
}
