import { posix } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { FileDiff } from "@riffle/engine/change/change";
import { messageOf, PermanentError } from "@riffle/engine/errors";
import { parsePatch, type StructuredPatch } from "diff";
import { kindOfModes } from "../objects/trees.ts";

/** One file's patches in order: a series of commits may edit it more than once. */
export interface PatchedFile extends FileDiff {
  steps: StructuredPatch[];
}

const ABSENT = "/dev/null";
const GIT_PREFIX = /^[abciow12]\//;

export function parseFiles(text: string, name: string): PatchedFile[] {
  if (!text.trim()) return [];
  const patches = parseText(text, name).filter((patch) => patch.newFileName ?? patch.hunks[0] ?? patch.isGit);
  if (patches.length === 0) throw new PermanentError(`${name} holds no unified diff, as git diff prints one`);

  const files = new Map<string, PatchedFile>();
  for (const patch of patches) {
    const next = fileOf(patch, name);
    const earlier =
      next.status === "added" && files.get(next.path)?.status !== "removed"
        ? undefined
        : files.get(next.oldPath);
    if (earlier) files.delete(earlier.path);
    if (earlier?.status === "added" && next.status === "removed") continue;
    files.set(next.path, earlier ? followedBy(earlier, next) : next);
  }
  return [...files.values()];
}

function parseText(text: string, name: string): StructuredPatch[] {
  const clean = (text.startsWith("\x1b[") ? stripVTControlCharacters(text) : text)
    .replaceAll("\r\n", "\n")
    .replace(/^([ +-])\uFEFF/gm, "$1")
    .replace(/^diff --git ("?)(.{1,4096}) \1\2$/gm, "diff --git $1a/$2 $1b/$2")
    .replace(/^GIT binary patch$/gm, "Binary files differ");
  if (/^diff --git [^\n]*\r/.test(clean))
    throw new PermanentError(`${name} ends its lines with CR: save it with LF`);
  if (/^diff --(cc|combined) /m.test(clean)) {
    throw new PermanentError(`${name} is the combined diff of a merge: compare with one parent instead`);
  }
  try {
    return parsePatch(clean);
  } catch (error) {
    // The parser goes on to quote the line, which may hold a secret.
    throw new PermanentError(
      `${name} is a damaged diff: ${messageOf(error).replace(/(invalid line).*/s, "$1")}`,
    );
  }
}

function fileOf(patch: StructuredPatch, name: string): PatchedFile {
  const { oldFileName, newFileName } = patch;
  if (!oldFileName || !newFileName)
    throw new PermanentError(`${name} has a change with no --- and +++ file names`);
  const [from, to] = withoutPrefixes(oldFileName, newFileName);
  const added = patch.isCreate || patch.isCopy || oldFileName === ABSENT;
  const removed = patch.isDelete || newFileName === ABSENT;
  const path = insidePath(removed ? from : to, name);
  const status = added ? "added" : removed ? "removed" : patch.isRename ? "renamed" : "modified";
  const oldPath = status === "renamed" ? insidePath(from, name) : path;
  return { path, oldPath, status, kind: kindOf(patch), steps: [patch] };
}

/** Drops `a/` and `b/`, or the two folders that `diff -r` compared. Equal names had no prefix. */
function withoutPrefixes(from: string, to: string): [string, string] {
  const rest = (path: string) => path.slice(path.indexOf("/") + 1);
  const prefixed = [from, to].every((path) => path === ABSENT || GIT_PREFIX.test(path));
  return from !== to && (prefixed || rest(from) === rest(to)) ? [rest(from), rest(to)] : [from, to];
}

function insidePath(path: string, name: string): string {
  const inside = posix.normalize(path).replace(/^\/+/, "");
  if (/(^|\/)(\.\.?|\.git|)(\/|$)|\0/.test(inside)) {
    throw new PermanentError(`${name} names ${JSON.stringify(path)}, which is no file inside a repository`);
  }
  return inside;
}

function kindOf({ isBinary, newMode, oldMode }: StructuredPatch): FileDiff["kind"] {
  return isBinary ? "binary" : kindOfModes(newMode ?? oldMode);
}

function followedBy(earlier: PatchedFile, next: PatchedFile): PatchedFile {
  const steps = [...earlier.steps, ...next.steps];
  const kind = next.kind ?? earlier.kind;
  if (earlier.status === "added") return { ...next, oldPath: next.path, status: "added", kind, steps };
  const { oldPath } = earlier;
  if (next.status === "removed") return { path: oldPath, oldPath, status: "removed", kind, steps };
  return { path: next.path, oldPath, status: oldPath === next.path ? "modified" : "renamed", kind, steps };
}
