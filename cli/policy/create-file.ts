import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PermanentError } from "@riffle/engine/errors";

export function isPresent(root: string, path: string): boolean {
  return lstatSync(join(root, path), { throwIfNoEntry: false }) !== undefined;
}

/** Never overwrites, and never writes through a repository's symbolic link. */
export function createFile(root: string, path: string, text: string): void {
  for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) {
    if (lstatSync(join(root, folder), { throwIfNoEntry: false })?.isSymbolicLink()) {
      throw new PermanentError(`${folder} is a symbolic link: replace it by a folder`);
    }
  }
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), text, { flag: "wx" });
  console.log(`Wrote ${path}`);
}
