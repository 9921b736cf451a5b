export type FileStatus = "added" | "modified" | "removed" | "renamed";

/** One changed file as a forge, git or a patch reports it. */
export interface FileDiff {
  /** For a removed file, the path that it had. */
  path: string;
  /** Equal to `path` unless the file was renamed. */
  oldPath: string;
  status: FileStatus;
  /** Unified hunks with no file header. Absent when the source left them out: they are rebuilt from blobs. */
  patch?: string | undefined;
  /** Set when the source knows that this is no ordinary text file. */
  kind?: "binary" | "symlink" | "submodule" | undefined;
}

/** A change as its source reports it. All of it is untrusted. */
export interface ChangeDiff {
  /** The merge base. */
  base: string;
  head: string;
  title: string;
  description: string;
  /** The source branch, where there is one. */
  branch?: string | undefined;
  commitMessages: string[];
  files: FileDiff[];
}

export interface DiffLine {
  kind: "added" | "removed" | "context";
  text: string;
  /** Both running counters, as GitLab's line codes use them: an added line holds the next old line's number. */
  oldLine: number;
  newLine: number;
}

export interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  lines: DiffLine[];
}

export interface ChangedFile {
  path: string;
  oldPath: string;
  status: FileStatus;
  /** `unreadable`: too large, or missing from the source. `unread`: past the limits of one change. */
  kind: "text" | "binary" | "submodule" | "garbled" | "unreadable" | "unread";
  /** A link's text is its target. A forge shows no lines of what it takes for binary, such as UTF-16. */
  reportedAs?: FileDiff["kind"];
  hunks: Hunk[];
  additions: number;
  deletions: number;
  /** Each side's whole text, by line; empty for a side that does not exist. */
  oldLines: string[];
  newLines: string[];
}

export interface Change extends Omit<ChangeDiff, "files"> {
  files: ChangedFile[];
}

/** Both paths of a renamed file count. */
export function touchedPaths(files: readonly FileDiff[]): string[] {
  return [...new Set(files.flatMap(({ path, oldPath }) => [path, oldPath]))];
}
