import { posix } from "node:path";
import type { ChangedFile } from "../change/change.ts";
import { fileType } from "../change/file-type.ts";
import { clip } from "../text/lines.ts";
import { statusLabel } from "./listing.ts";

/** The names of a vendored library's files would crowd out the code. */
const MAX_GENERATED_ROWS = 200;

/** Every changed file with its type and its added and removed lines. Each folder is named once. */
export function fileTable(files: readonly ChangedFile[]): string {
  const generated = files.filter(({ path }) => fileType(path) === "generated");
  const counted = new Set(generated.length > MAX_GENERATED_ROWS ? generated : []);
  const folders = new Map<string, string[]>();
  for (const file of files.filter((named) => !counted.has(named))) {
    const { dir, base } = posix.parse(file.path);
    const rows = folders.get(dir) ?? [];
    folders.set(dir, rows);
    const status = file.status === "modified" ? "" : ` ${statusLabel(file)}`;
    rows.push(
      ` ${base} ${file.kind === "text" ? fileType(file.path) : file.kind} +${file.additions}-${file.deletions}${status}`,
    );
  }
  const roots = new Set([...counted].map(({ path }) => path.split("/")[0]));
  return [
    ...[...folders].map(([folder, rows]) => `${folder || "."}/\n${rows.join("\n")}`),
    ...(counted.size > 0
      ? [`${counted.size} generated or vendored files, in ${clip([...roots].join(", "), 500)}`]
      : []),
  ].join("\n");
}
