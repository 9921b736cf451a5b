import type { ByteRange } from "@riffle/engine/ports/cache";

export interface StoredObject {
  bytes: Uint8Array;
  etag: string;
}

export interface ListedObject {
  key: string;
  modifiedAt: number;
}

export interface Store {
  get(key: string): Promise<StoredObject | undefined>;
  /** A range that runs past the end is cut short. */
  getRange(key: string, range: ByteRange): Promise<Uint8Array | undefined>;
  put(key: string, bytes: Uint8Array): Promise<void>;
  /**
   * Writes only if the object still has this etag or, given none, does not exist. Neither `false` nor an error
   * proves that nothing was written: the answer to a write can be lost.
   */
  putIf(key: string, bytes: Uint8Array, etag: string | undefined): Promise<boolean>;
  /** Everything below a prefix that ends in `/`, sorted by key. */
  list(prefix: string): Promise<ListedObject[]>;
  delete(key: string): Promise<void>;
  /** Deletes everything below a prefix that ends in `/`, old versions included. Returns the number of keys. */
  erase(prefix: string): Promise<number>;
}
