import { lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { PermanentError } from "@riffle/engine/errors";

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
