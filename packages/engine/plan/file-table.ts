import { posix } from "node:path";
import type { ChangedFile } from "../change/change.ts";
import { fileType } from "../change/file-type.ts";
import { statusLabel } from "./listing.ts";

/** Every changed file with its type and its added and removed lines. Each folder is named once. */
export function fileTable(files: readonly ChangedFile[]): string {
  const folders = new Map<string, string[]>();
  for (const file of files) {
    const { dir, base } = posix.parse(file.path);
    const rows = folders.get(dir) ?? [];
    folders.set(dir, rows);
    const status = file.status === "modified" ? "" : ` ${statusLabel(file)}`;
    rows.push(
      ` ${base} ${file.kind === "text" ? fileType(file.path) : file.kind} +${file.additions}-${file.deletions}${status}`,
    );
  }
  return [...folders].map(([folder, rows]) => `${folder || "."}/\n${rows.join("\n")}`).join("\n");
}
