import type { Coverage } from "../artifact/artifact.ts";
import type { ChangedFile } from "../change/change.ts";
import { fileType, isGenerated } from "../change/file-type.ts";
import { CHANGE_LIMITS } from "../change/load.ts";
import { languageOf } from "../context/structure/languages.ts";
import type { MaskedCode } from "../findings/code.ts";
import { INTENT_FOLDER } from "../intent/document.ts";
import type { Policy } from "../policy/policy.ts";
import { exclusionOf } from "./excluded.ts";

const OPAQUE = {
  binary: "binary file",
  symlink: "symbolic link",
  submodule: "submodule",
  unreadable: "too large, or missing from the repository",
  unread: `not read: the change is over ${CHANGE_LIMITS.files.toLocaleString("en")} files or ${CHANGE_LIMITS.characters.toLocaleString("en")} characters`,
};

/** A header that this change adds to an existing file would hide the rest of the change. */
function hasGeneratedHeader({ oldLines, newLines }: ChangedFile): boolean {
  return [oldLines, newLines].every(
    (lines) => lines.length === 0 || isGenerated(lines.slice(0, 30).join("\n")),
  );
}

function contentReason(file: ChangedFile): string | undefined {
  const type = fileType(file.path);
  if (type === "lock") return "lock file";
  if (type === "generated") return "generated file";
  if (file.kind !== "text") return OPAQUE[file.kind];
  if (file.hunks.length === 0)
    return file.status === "renamed" ? "renamed, with its content unchanged" : "no lines changed";
  if (file.path.startsWith(INTENT_FOLDER) && file.path.endsWith(".json")) return "Intent Document";
  return hasGeneratedHeader(file) ? "generated file" : undefined;
}

/** Code that nobody could read is not merely skipped. One NUL byte makes a working program "binary". */
function hidesCode({ path, status }: ChangedFile, reason: string): boolean {
  if (reason === OPAQUE.binary) return status !== "removed" && languageOf(path) !== undefined;
  return reason === OPAQUE.unread || (reason === OPAQUE.unreadable && fileType(path) === "source");
}

/** Parts the files that a model should review from the others, each with its reason. */
export function triage(
  code: MaskedCode,
  policy: Policy,
): { reviewable: ChangedFile[]; passedOver: Coverage[] } {
  const isExcluded = exclusionOf(policy);
  const reviewable: ChangedFile[] = [];
  const passedOver: Coverage[] = [];
  for (const file of code.change.files) {
    const { path } = file;
    const reason = isExcluded(path)
      ? "excluded by exclude.files"
      : code.isDenied(path)
        ? "on the deny list: only the secret check reads it"
        : contentReason(file);
    if (!reason) reviewable.push(file);
    else {
      passedOver.push({ path, state: hidesCode(file, reason) ? "failed" : "skipped", reason });
    }
  }
  return { reviewable, passedOver };
}
