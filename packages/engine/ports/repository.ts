export interface TreeEntry {
  path: string;
  kind: "file" | "folder" | "symlink" | "submodule";
  /** The git object id. */
  id: string;
  /** Bytes, where the source reports them. */
  size?: number | undefined;
}

export interface RepositoryFile {
  path: string;
  bytes: Uint8Array;
}

export interface CommitSummary {
  id: string;
  /** When it was committed, in ISO 8601. */
  date: string;
  message: string;
}

/** Read access to one repository. A `commit` is an immutable id, never a branch name. */
export interface Repository {
  /** Entries directly in `folder` ("" is the root), or all below it. An absent folder has none. */
  list(commit: string, folder: string, depth: "children" | "all"): Promise<TreeEntry[]>;
  /**
   * Exact contents, in as few requests as the source allows. A symbolic link yields its target's name and is
   * never followed. Left out: absent paths, an unknown commit's, and files over `MAX_FILE_BYTES`.
   */
  read(commit: string, paths: readonly string[]): Promise<Map<string, Uint8Array>>;
  /** The commit's regular files in one pass. A forge's archive may hide or alter some: check them by id. */
  stream(commit: string, wanted: (path: string, size: number) => boolean): AsyncIterable<RepositoryFile>;
  /** Only where the objects are on this machine: files by blob id, in any commit. The index then keeps no text. */
  readBlobs?(files: readonly { path: string; id: string }[]): AsyncIterable<RepositoryFile>;
  /** Every path whose entry differs between two trees, or `undefined` when that has no cheap, exact answer. */
  differingPaths(from: string, to: string): Promise<string[] | undefined>;
  /** `commit` and its ancestors, newest first, without merges. */
  ancestors(commit: string, limit: number): Promise<string[]>;
  /** The paths that each commit touched. One request a commit on a forge, so callers cache the answer. */
  touchedPaths(commits: readonly string[]): Promise<Map<string, string[]>>;
  /** The newest of `commit` and its ancestors that touched this file, at most 100. One request on a forge. */
  commitsTouching(commit: string, path: string, limit: number): Promise<CommitSummary[]>;
  /** How many commits of history one read may cover at a reasonable cost. */
  historyDepth: number;
}

export const MAX_FILE_BYTES = 8 * 1024 * 1024;
