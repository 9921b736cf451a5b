import { posix } from "node:path";
import { isCoveredBy, keysFor } from "../attachments/attach.ts";
import type { ChangedFile } from "../change/change.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { isData } from "../code/sample.ts";
import type { Snippet } from "../context/snippet.ts";
import { definitionsAround } from "../context/structure/references.ts";
import { sourcesOf } from "../context/structure/sources.ts";
import { digest } from "../text/digest.ts";
import { memoized } from "../text/memoized.ts";
import { wordsOf } from "../text/similarity.ts";
import type { FileResult, Memo } from "./memo.ts";

export const LINES_AROUND = 10;

/** One edit can bear on other code only through a name that stands near both. Of bulk data, its head counts. */
export const wordsNearEdits = memoized((file: ChangedFile) => {
  const near = file.hunks.flatMap(({ lines, newStart }) => [
    ...file.newLines.slice(Math.max(0, newStart - 1 - LINES_AROUND), newStart),
    ...lines.slice(0, isData(file) ? LINES_AROUND : undefined).map(({ text }) => text),
  ]);
  return wordsOf([posix.parse(file.path).name, ...near].join("\n"));
}, new WeakMap());

/** A file's patch without its line numbers, so that a rebase leaves it alone. */
export const patchKey = memoized(
  (file: ChangedFile) =>
    digest(
      file.oldPath,
      file.hunks.map(({ lines }) => lines.map(({ kind, text }) => `${kind[0]}${text}`).join("\n")),
    ),
  new WeakMap(),
);

/** The functions that hold the file's edits. A rebase can change them and leave the patch alone. */
async function enclosingFunctions(file: ChangedFile, code: MaskedCode) {
  if (file.status === "added" || file.status === "removed" || isData(file)) return [];
  const source = await sourcesOf(code.snapshot).newSide(file);
  const functions = file.hunks.flatMap(({ lines }) => {
    const line = lines.find(({ kind }) => kind !== "context")?.newLine ?? 0;
    return definitionsAround(source, line).find(({ kind }) => kind === "function") ?? [];
  });
  return [...new Set(functions)].map(({ startLine, endLine }) => ({
    path: file.path,
    text: code
      .lines(file.path)
      .slice(startLine - 1, endLine)
      .join("\n"),
  }));
}

/** All that a file's review rested on: its patch, the set-up, and the code that the model was `shown` for it. */
export async function groundsOf(
  file: ChangedFile,
  shown: readonly Snippet[],
  setup: string,
  code: MaskedCode,
): Promise<Pick<FileResult, "key" | "head" | "names" | "context" | "attachments">> {
  const context = [
    ...shown.filter(({ path }) => !code.file(path)),
    ...(await enclosingFunctions(file, code)),
  ];
  return {
    key: digest(setup, patchKey(file)),
    head: code.change.head,
    attachments: keysFor(code.attachments, file.path),
    // Hashed, since they are taken from unmasked text.
    names: [...wordsNearEdits(file)].map((word) => digest(word).slice(0, 6)),
    context: context.map(({ path, text }) => ({ path, text, blob: code.snapshot.blobOf(path) })),
  };
}

/**
 * The earlier results that still hold: same patch, set-up and attachments, and the context still reads the same. Context
 * that the change itself has since edited does not count, because that edit is reviewed with its callers.
 */
export async function reusableResults(
  files: readonly ChangedFile[],
  memo: Memo | undefined,
  setup: string,
  code: MaskedCode,
): Promise<Map<string, FileResult>> {
  const stored = new Map(memo?.files);
  // An edit that was taken back is in no diff, so the files that may have relied on it are read again.
  const takenBack = new Set([...stored].flatMap(([path, { names }]) => (code.file(path) ? [] : names)));
  const samePatch = files.flatMap((file) => {
    const result = stored.get(file.path);
    const holds =
      result?.key === digest(setup, patchKey(file)) &&
      !result.names.some((name) => takenBack.has(name)) &&
      isCoveredBy(result.attachments, code.attachments, file.path);
    return holds ? [[file.path, result] as const] : [];
  });
  const touched = ([own, { context }]: readonly [string, FileResult]) =>
    context.filter(
      ({ path, blob }) => (path === own || !code.file(path)) && code.snapshot.blobOf(path) !== blob,
    );
  await code.load(samePatch.flatMap((entry) => touched(entry).map(({ path }) => path)));
  return new Map(
    samePatch.filter((entry) =>
      touched(entry).every(({ path, text }) => code.lines(path).join("\n").includes(text)),
    ),
  );
}
