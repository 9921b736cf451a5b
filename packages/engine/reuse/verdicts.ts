import type { Artifact } from "../artifact/artifact.ts";
import { type Category, MODEL_SOURCE, placesOf, type QuotedPlace } from "../artifact/finding.ts";
import type { ChangedFile } from "../change/change.ts";
import { type FileType, fileType } from "../change/file-type.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { wordsOf } from "../text/similarity.ts";
import { LINES_AROUND, patchKey, wordsNearEdits } from "./file-results.ts";
import type { Memo, Verdict } from "./memo.ts";

const FIXED_IN: Partial<Record<Category, FileType>> = {
  testing: "test",
  documentation: "docs",
  build: "config",
  dependency: "config",
  i18n: "config",
};

/** The files that could fix a finding: its own, those that name something near it, and those of its kind. */
export function bearingOn(
  category: Category,
  places: readonly QuotedPlace[],
  files: readonly ChangedFile[],
  code: MaskedCode,
): ChangedFile[] {
  const around = places.flatMap(({ path, side, line, endLine, title }) => [
    title,
    ...code.unmaskedLines(path, side).slice(Math.max(0, line - 1 - LINES_AROUND), endLine + LINES_AROUND),
  ]);
  const words = [...wordsOf(around.join("\n"))];
  return files.filter(
    (file) =>
      places.some(({ path }) => path === file.path) ||
      fileType(file.path) === FIXED_IN[category] ||
      words.some((word) => wordsNearEdits(file).has(word)),
  );
}

export const patchEntry = (file: ChangedFile) => patchKey(file).slice(0, 12);

/** What a later review may take for granted about each of a model's findings, while the same patches bear on it. */
export function verdictsOf(
  { findings, earlier, waived }: Pick<Artifact, "earlier" | "waived"> & Pick<Memo, "findings">,
  unanswered: readonly { fingerprint: string }[],
  files: readonly ChangedFile[],
  code: MaskedCode,
): Record<string, Verdict> {
  const stands = { state: "present", reason: "nothing shows that it is fixed" } as const;
  const present = [...waived, ...findings.map(({ finding }) => finding)].map((finding) => ({
    ...finding,
    ...stands,
  }));
  const fixed = earlier
    .filter(({ outcome }) => outcome === "fixed" || outcome === "settled")
    .map((finding) => ({ ...finding, state: "fixed" as const }));
  return Object.fromEntries(
    [...fixed, ...present]
      .filter(({ source }) => source === MODEL_SOURCE)
      .map((finding) => {
        const { fingerprint, state, reason, category } = finding;
        const basis = bearingOn(category, placesOf(finding), files, code).map(patchEntry);
        return [
          fingerprint,
          { state, reason, basis, unanswered: unanswered.some((other) => other.fingerprint === fingerprint) },
        ];
      }),
  );
}
