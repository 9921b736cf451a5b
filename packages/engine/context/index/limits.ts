export interface IndexLimits {
  /** Files and bytes of text in one snapshot. Past either, the context narrows. */
  files: number;
  bytes: number;
  /** A larger file is data, whatever its name. */
  fileBytes: number;
  /** Files read one by one for an overlay. Past this, the archive is cheaper. */
  overlayFiles: number;
  /** Files read one by one because the archive hides or alters them. */
  hiddenFiles: number;
  /** Files around the change that are added to a narrowed snapshot. */
  neighbourFiles: number;
}

export const INDEX_LIMITS: IndexLimits = {
  files: 100_000,
  bytes: 1024 * 1024 * 1024,
  fileBytes: 2 * 1024 * 1024,
  overlayFiles: 300,
  hiddenFiles: 5000,
  neighbourFiles: 200,
};
