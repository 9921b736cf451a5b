import { posix } from "node:path";
import type { ChangedFile } from "../change/change.ts";
import { fileType } from "../change/file-type.ts";
import { groupBy } from "../text/group-by.ts";
import { clip } from "../text/lines.ts";
import { statusLabel } from "./listing.ts";

/** The names of a vendored library's files would crowd out the code. */
const MAX_GENERATED_ROWS = 200;

function rowOf(file: ChangedFile): string {
  const type = file.kind === "text" ? fileType(file.path) : file.kind;
  const status = file.status === "modified" ? "" : ` ${statusLabel(file)}`;
  return ` ${posix.parse(file.path).base} ${type} +${file.additions}-${file.deletions}${status}`;
}

/** Every changed file with its type and its added and removed lines. Each folder is named once. */
export function fileTable(files: readonly ChangedFile[]): string {
  const generated = files.filter(({ path }) => fileType(path) === "generated");
  const counted = new Set(generated.length > MAX_GENERATED_ROWS ? generated : []);
  const folders = groupBy(
    files.filter((file) => !counted.has(file)),
    ({ path }) => posix.parse(path).dir,
  );
  const roots = new Set([...counted].map(({ path }) => path.split("/")[0]));
  return [
    ...[...folders].map(([folder, named]) => `${folder || "."}/\n${named.map(rowOf).join("\n")}`),
    ...(counted.size > 0
      ? [`${counted.size} generated or vendored files, in ${clip([...roots].join(", "), 500)}`]
      : []),
  ].join("\n");
}
