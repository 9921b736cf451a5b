export interface ByteRange {
  offset: number;
  length: number;
}

/** Bytes kept for one repository. Any entry may vanish or be damaged; that costs time and nothing else. */
export interface Cache {
  get(key: string, range?: ByteRange): Promise<Uint8Array | undefined>;
  put(key: string, bytes: Uint8Array): Promise<void>;
}
