import type { ChangedFile } from "../change/change.ts";
import type { MaskedCode } from "../findings/code.ts";
import { digest } from "../text/digest.ts";
import { memoized } from "../text/memoized.ts";
import { wordsNearEdits } from "./edit-words.ts";
import type { FileResult, Memo } from "./memo.ts";

/** A file's patch without its line numbers, so that a rebase leaves it alone. */
export const patchKey = memoized(
  (file: ChangedFile) =>
    digest(
      file.oldPath,
      file.hunks.map(({ lines }) => lines.map(({ kind, text }) => [kind, text])),
    ),
  new WeakMap(),
);

export function resultKey(file: ChangedFile, setup: string): string {
  return digest(setup, patchKey(file));
}

/** Hashed, since they are taken from unmasked text. */
export function namesEditedIn(file: ChangedFile): string[] {
  return [...wordsNearEdits(file)].map((word) => digest(word).slice(0, 6));
}

/**
 * The earlier results that still hold: same patch, same set-up, and the context still reads the same. Context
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
    const holds = result?.key === resultKey(file, setup) && !result.names.some((name) => takenBack.has(name));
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
