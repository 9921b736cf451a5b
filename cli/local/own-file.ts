import { closeSync, fstatSync, lstatSync, openSync, readSync } from "node:fs";
import { sep } from "node:path";

/** How an artifact and a plan begin. */
const OWN_JSON = /^\{\s*"version": \d+,\s*"runId": "\d{8}-\d{9}-/;

/** Without this, `riffle review > review.json` would change the work that it reviews. */
export function isOwnFile(path: string, dataFolders: readonly string[]): boolean {
  if (dataFolders.some((folder) => path.startsWith(folder + sep))) return true;
  const entry = lstatSync(path, { throwIfNoEntry: false });
  if (!entry?.isFile()) return false;
  const isOutput = [1, 2]
    .map((stream) => fstatSync(stream))
    .some(({ dev, ino }) => dev === entry.dev && ino === entry.ino);
  return isOutput || (path.endsWith(".json") && OWN_JSON.test(beginning(path)));
}

function beginning(path: string): string {
  const file = openSync(path, "r");
  try {
    const bytes = Buffer.alloc(100);
    return bytes.toString("utf8", 0, readSync(file, bytes));
  } finally {
    closeSync(file);
  }
}
