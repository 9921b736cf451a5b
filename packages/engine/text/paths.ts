import { posix } from "node:path";

/** The root folder is the empty string. */
export const folderOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf("/")));

export const fileNameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

export const stemOf = (path: string) => fileNameOf(path).replace(/(?<=.)\..*/, "");

export const joinPath = (...parts: string[]) => posix.join(".", ...parts).replace(/^\.\/?$|\/$/, "");

export const isBelow = (path: string, folder: string) => folder === "" || path.startsWith(`${folder}/`);

/** A path below `folder`, as seen from there. */
export const pathFrom = (folder: string, path: string) => (folder ? path.slice(folder.length + 1) : path);

/** The folders that hold a path, nearest first, ending with the root. */
export function foldersAbove(path: string): string[] {
  const folder = folderOf(path);
  return folder === "" ? [""] : [folder, ...foldersAbove(folder)];
}
