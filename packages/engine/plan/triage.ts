import type { Coverage } from "../artifact/artifact.ts";
import { OUTSIDE_PART } from "../artifact/rules.ts";
import type { ChangedFile } from "../change/change.ts";
import { fileType, isGenerated } from "../change/file-type.ts";
import { CHANGE_LIMITS } from "../change/load.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { languageOf } from "../context/structure/languages.ts";
import { INTENT_FOLDER } from "../intent/document.ts";
import { settingsFor } from "../policy/file-settings.ts";
import type { Policy } from "../policy/policy.ts";
import { decodeText } from "../text/lines.ts";
import { fileNameOf, folderOf, foldersAbove, joinPath } from "../text/paths.ts";
import { attributesIn } from "./attributes.ts";

const UNREAD = {
  binary: "it holds binary data, though its name says text",
  garbled: "it reads like text, but holds NUL bytes or a false byte-order mark",
  unreadable: "too large, or missing from the repository",
  unread: `not read: the change is over ${CHANGE_LIMITS.files.toLocaleString("en")} files or ${CHANGE_LIMITS.characters.toLocaleString("en")} characters`,
};

/** A folder of this name holds a tool's output if one of these manifests stands beside it. */
const TOOL_FOLDERS = new Map([
  ["vendor", ["go.mod", "composer.json", "Gemfile", "Cargo.toml"]],
  ["dist", ["package.json"]],
  [".next", ["package.json"]],
  [".yarn", ["package.json"]],
  ["Pods", ["Podfile"]],
]);

function manifestsFor(path: string): string[] {
  return foldersAbove(path).flatMap((folder) =>
    (TOOL_FOLDERS.get(fileNameOf(folder)) ?? []).map((name) => joinPath(folderOf(folder), name)),
  );
}

/** A marker that this change adds to an existing file would hide the rest of the change. */
function isToolOutput({ path, oldLines, newLines }: ChangedFile): boolean {
  const sides = [oldLines, newLines].filter(({ length }) => length > 0);
  if (/(^|\/)node_modules\/|\.(js|css|ts)\.map$|(^|\/)(__)?snapshots(__)?\/.*\.snap$/.test(path)) return true;
  if (/\.min\.(js|css)$/.test(path)) return sides.every((lines) => lines.some(({ length }) => length > 500));
  return sides.length > 0 && sides.every((lines) => isGenerated(lines.slice(0, 30).join("\n")));
}

/** Gives the evidence that a file is not hand-written. Manifests and attributes count only as `commit` has them. */
async function evidenceAt(
  { change, snapshot, repository }: MaskedCode,
  commit: string,
  { gateLocked }: Policy,
) {
  const paths = change.files.map(({ path }) => path);
  const attributeFiles = [...new Set(paths.flatMap(foldersAbove))]
    .map((folder) => joinPath(folder, ".gitattributes"))
    .filter(
      (path) => path === ".gitattributes" || !snapshot.complete || snapshot.has(path) || paths.includes(path),
    );
  const trusted = await repository.read(commit, [
    ...new Set([...attributeFiles, ...paths.flatMap(manifestsFor)]),
  ]);
  const attributesOf = attributesIn(
    new Map(
      attributeFiles.map((path) => [folderOf(path), decodeText(trusted.get(path) ?? new Uint8Array())]),
    ),
  );
  return (file: ChangedFile): string | undefined => {
    const { path } = file;
    const marked = attributesOf(path);
    if (marked === false) return undefined;
    // Under a locked gate, a repository's own word is one more exclusion.
    if (marked && !gateLocked) return "generated or vendored, says .gitattributes";
    if (fileType(path) === "lock") return "lock file";
    if (manifestsFor(path).some((manifest) => trusted.has(manifest))) return "in a vendor or build folder";
    return isToolOutput(file) ? "generated file" : undefined;
  };
}

function nothingToRead({ path, kind, status, hunks }: ChangedFile): string | undefined {
  if (kind === "submodule") return "submodule";
  const isNamedBinary = fileType(path) === "binary";
  if (kind === "binary" && (status === "removed" || !languageOf(path))) return "binary file";
  if (kind !== "text") return isNamedBinary ? "binary file" : undefined;
  if (hunks.length === 0)
    return status === "renamed" ? "renamed, with its content unchanged" : "no lines changed";
  return path.startsWith(INTENT_FOLDER) && path.endsWith(".json") ? "Intent Document" : undefined;
}

/** Parts the files that a model must read from the others. A file with no ground for a skip is read, or has failed. */
export async function triage(
  code: MaskedCode,
  policy: Policy,
  trustedCommit = code.change.base,
  isWanted = (_path: string) => true,
): Promise<{ reviewable: ChangedFile[]; passedOver: Coverage[] }> {
  const notHandWritten = await evidenceAt(code, trustedCommit, policy);
  const reviewable: ChangedFile[] = [];
  const passedOver: Coverage[] = [];
  for (const file of code.change.files) {
    const { path, kind } = file;
    const { excluded, included } = settingsFor(policy, path);
    const reason =
      (!isWanted(path) && OUTSIDE_PART) ||
      (excluded && "excluded by exclude.files") ||
      (code.isDenied(path) && "on the deny list: only the secret check reads it") ||
      (!included && notHandWritten(file)) ||
      nothingToRead(file);
    if (reason) passedOver.push({ path, state: "skipped", reason });
    else if (kind === "text" || kind === "submodule") reviewable.push(file);
    else passedOver.push({ path, state: "failed", reason: UNREAD[kind] });
  }
  return { reviewable, passedOver };
}
