import type { ChangedFile } from "../change/change.ts";
import { fileType } from "../change/file-type.ts";
import { count } from "../text/count.ts";
import { groupBy } from "../text/group-by.ts";
import { fileNameOf, folderOf } from "../text/paths.ts";
import { statusLabel } from "./listing.ts";

/** Past this, the names would crowd out the code. */
const MAX_ROWS = 200;

function rowOf(file: ChangedFile): string {
  const type = file.kind === "text" ? fileType(file.path) : file.kind;
  const status = file.status === "modified" ? "" : ` ${statusLabel(file)}`;
  return ` ${fileNameOf(file.path)} ${type} +${file.additions}-${file.deletions}${status}`;
}

/** Folders with their numbers of files, as deep as the rows allow. */
function folderRows(files: readonly ChangedFile[], depth = 8): string[] {
  const folders = groupBy(files, ({ path }) => folderOf(path).split("/").slice(0, depth).join("/"));
  if (folders.size > MAX_ROWS / 2 && depth > 1) return folderRows(files, depth - 1);
  return [...folders].map(
    ([folder, { length }]) => `${folder || "."}/ ${count(length, "changed file")}, not listed`,
  );
}

/** Every changed file with its type and its added and removed lines. A very large change gives folders instead. */
export function fileTable(files: readonly ChangedFile[]): string {
  const own = files.length > MAX_ROWS ? files.filter(({ path }) => fileType(path) !== "generated") : files;
  const named = new Set(own.length > MAX_ROWS ? [] : own);
  const folders = groupBy([...named], ({ path }) => folderOf(path));
  return [
    ...[...folders].map(([folder, inside]) => `${folder || "."}/\n${inside.map(rowOf).join("\n")}`),
    ...folderRows(files.filter((file) => !named.has(file))),
  ].join("\n");
}
