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
  /** What a reader of the review should know, such as a narrowed context. */
  readonly notes: readonly string[];
}

/** The note of a snapshot, and of its review, that opening it again later takes further. */
export const UNFINISHED_INDEX =
  "Context is narrowed: the forge's rate limit has held up the repository's index, so it may lack files and the cross-file checks did not run. Later jobs complete it.";
