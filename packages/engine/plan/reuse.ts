import type { ChangedFile } from "../change/change.ts";
import type { MaskedCode } from "../findings/code.ts";
import { digest } from "../text/digest.ts";
import type { FileResult, Memo } from "./memo.ts";

const patchKeys = new WeakMap<ChangedFile, string>();

/** A file's patch without its line numbers, so that a rebase leaves it alone. */
export function patchKey(file: ChangedFile): string {
  const key =
    patchKeys.get(file) ??
    digest(
      file.oldPath,
      file.hunks.map(({ lines }) => lines.map(({ kind, text }) => [kind, text])),
    );
  patchKeys.set(file, key);
  return key;
}

export function resultKey(file: ChangedFile, setup: string): string {
  return digest(setup, patchKey(file));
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
  const samePatch = files.flatMap((file) => {
    const result = stored.get(file.path);
    return result?.key === resultKey(file, setup) ? [[file.path, result] as const] : [];
  });
  const touched = ({ context }: FileResult) =>
    context.filter(({ path, blob }) => !code.file(path) && code.snapshot.blobOf(path) !== blob);
  await code.load(samePatch.flatMap(([, result]) => touched(result).map(({ path }) => path)));
  return new Map(
    samePatch.filter(([, result]) =>
      touched(result).every(({ path, text }) => code.lines(path).join("\n").includes(text)),
    ),
  );
}
