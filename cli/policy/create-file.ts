import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { refuseLinks } from "../local/refuse-links.ts";

export function isPresent(root: string, path: string): boolean {
  return lstatSync(join(root, path), { throwIfNoEntry: false }) !== undefined;
}

/** Never overwrites. */
export function createFile(root: string, path: string, text: string, say = console.log): void {
  refuseLinks(root, path);
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), text, { flag: "wx" });
  say(`Wrote ${path}`);
}
