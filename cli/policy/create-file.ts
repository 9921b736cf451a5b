import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PermanentError } from "@riffle/engine/errors";

export function isPresent(root: string, path: string): boolean {
  return lstatSync(join(root, path), { throwIfNoEntry: false }) !== undefined;
}

/** A repository's symbolic link could lead a write anywhere. */
export function refuseLinks(root: string, path: string): void {
  for (let part = path; part !== "."; part = dirname(part)) {
    if (lstatSync(join(root, part), { throwIfNoEntry: false })?.isSymbolicLink()) {
      throw new PermanentError(
        `${part} is a symbolic link: replace it by a ${part === path ? "file" : "folder"}`,
      );
    }
  }
}

/** Never overwrites. */
export function createFile(root: string, path: string, text: string): void {
  refuseLinks(root, path);
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), text, { flag: "wx" });
  console.log(`Wrote ${path}`);
}
