/** The loadable text files of exactly one commit, and which identifiers each holds. */
export interface Snapshot {
  /** Sorted. Without denied, binary, generated and lock files. */
  readonly paths: readonly string[];
  has(path: string): boolean;
  /** The file's git blob id. */
  blobOf(path: string): string | undefined;
  sizeOf(path: string): number;
  /** Files that hold this whole, case-sensitive identifier (letters, digits, `_`, `$`). No request is made. */
  filesWith(identifier: string): string[];
  /** `filesWith(identifier).length`, without building the list. */
  countWith(identifier: string): number;
  /** Unmasked text. Each call costs requests, so ask for many paths at once. Unknown paths are left out. */
  read(paths: readonly string[]): Promise<Map<string, string>>;
  /** False when files are past the size limit, unreadable or not yet read: absence then proves nothing. */
  readonly complete: boolean;
  /** A rate limit has held the index up, and opening it again later takes it further. */
  readonly unfinished?: boolean;
  /** What a reader of the review should know, such as a narrowed context. */
  readonly notes: readonly string[];
}
