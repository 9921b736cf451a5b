import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { dirname, join, posix, resolve } from "node:path";
import { PermanentError } from "@riffle/engine/errors";
import type { PolicyReader } from "@riffle/engine/policy/source-file";
import { MAX_FILE_BYTES, type TreeEntry } from "@riffle/engine/ports/repository";

const isFolder = (path: string) =>
  existsSync(path) && realpathSync(path) === path && lstatSync(path).isDirectory();

/** Lets policy files be read from a folder that need not be under git. As in git, no link is followed. */
export function plainFolder(folder: string): PolicyReader {
  if (!existsSync(folder)) throw new PermanentError(`there is no folder ${resolve(folder)}`);
  const root = realpathSync(folder);
  function list(parent: string, depth: "children" | "all"): TreeEntry[] {
    if (!isFolder(join(root, parent))) return [];
    return readdirSync(join(root, parent), { withFileTypes: true }).flatMap((entry): TreeEntry[] => {
      const path = posix.join(parent, entry.name);
      if (!entry.isDirectory()) return [{ path, kind: entry.isSymbolicLink() ? "symlink" : "file", id: "" }];
      if (entry.name === ".git" || entry.name === "node_modules") return [];
      return depth === "all" ? list(path, depth) : [{ path, kind: "folder", id: "" }];
    });
  }
  function read(path: string): [string, Uint8Array][] {
    const file = join(root, path);
    if (!isFolder(dirname(file))) return [];
    const entry = lstatSync(file, { throwIfNoEntry: false });
    if (entry?.isSymbolicLink()) return [[path, readlinkSync(file, "buffer")]];
    return entry?.isFile() && entry.size <= MAX_FILE_BYTES ? [[path, readFileSync(file)]] : [];
  }
  return {
    list: async (_, parent, depth) => list(parent, depth),
    read: async (_, paths) => new Map(paths.flatMap(read)),
  };
}
