import type { Place } from "../change/anchor.ts";
import type { ChangedFile } from "../change/change.ts";
import { fileType } from "../change/file-type.ts";
import { MODEL_SOURCE } from "../findings/candidate.ts";
import type { Carried, Earlier } from "../findings/carry.ts";
import type { MaskedCode } from "../findings/code.ts";
import { wordsOf } from "../findings/similarity.ts";
import { LINES_AROUND, wordsNearEdits } from "./edit-words.ts";
import type { Verdict } from "./memo.ts";
import { patchKey } from "./reuse.ts";

export interface DueRecheck extends Carried {
  place: Place;
  /** The files whose patches bear on it and are new since it was last checked. */
  changed: ChangedFile[];
}

const FIXED_IN: Partial<Record<Earlier["category"], string>> = {
  testing: "test",
  documentation: "docs",
  build: "config",
  dependency: "config",
  i18n: "config",
};

type Subject = Place & Pick<Earlier, "title" | "category">;

/** A fix in another file has to name something that stands near the finding, or be of its kind. */
function bearingOn(
  { path, side, line, endLine, title, category }: Subject,
  files: readonly ChangedFile[],
  code: MaskedCode,
) {
  const around = code
    .unmaskedLines(path, side)
    .slice(Math.max(0, line - 1 - LINES_AROUND), endLine + LINES_AROUND);
  const words = [...wordsOf([title, ...around].join("\n"))];
  return files.filter(
    (file) =>
      file.path === path ||
      fileType(file.path) === FIXED_IN[category] ||
      words.some((word) => wordsNearEdits(file).has(word)),
  );
}

const entryOf = (file: ChangedFile) => patchKey(file).slice(0, 12);

export function basisOf(subject: Subject, files: readonly ChangedFile[], code: MaskedCode): string[] {
  return bearingOn(subject, files, code).map(entryOf);
}

interface Rechecking {
  carried: readonly Carried[];
  verdicts: Readonly<Record<string, Verdict>>;
  /** Every changed file that a model may read. */
  files: readonly ChangedFile[];
  /** The paths that are reviewed again now. */
  pending: ReadonlySet<string>;
  code: MaskedCode;
}

/** The open findings that the push could have fixed, and the fixed ones that it could have brought back. */
export function dueRechecks({ carried, verdicts, files, pending, code }: Rechecking): DueRecheck[] {
  return carried.flatMap(({ earlier, place, intact }) => {
    if (!place || earlier.source !== MODEL_SOURCE || earlier.standing === "settled") return [];
    // A review that was never posted may have seen it return, and that verdict must not outlive the code.
    const hadReturned = verdicts[earlier.fingerprint]?.state === "present";
    if (earlier.standing === "fixed" && !intact && !hadReturned) return [];
    const isOffLimits = code.file(place.path)
      ? !files.some(({ path }) => path === place.path)
      : !code.snapshot.has(place.path);
    if (isOffLimits) return [];
    const basis = verdicts[earlier.fingerprint]?.basis;
    if (!basis && earlier.commit === code.change.head) return [];
    const bearing = bearingOn({ ...earlier, ...place }, files, code);
    const changed = bearing.filter((file) => !basis?.includes(entryOf(file)));
    const isDue = changed.length > 0 || bearing.length !== basis?.length || pending.has(place.path);
    return isDue ? [{ earlier, place, intact, changed }] : [];
  });
}
