import { posix } from "node:path";
import type { EarlierFinding, Finding } from "../artifact/finding.ts";
import { edits, type Place } from "../change/anchor.ts";
import { carryLine } from "../change/carry-line.ts";
import { diffLines } from "../change/hunks.ts";
import type { Repository } from "../ports/repository.ts";
import { decodeText, splitLines } from "../text/lines.ts";
import type { MaskedCode } from "./code.ts";
import { locate, nearest, squeeze } from "./quote.ts";
import { overlapOf } from "./similarity.ts";

export interface Earlier extends EarlierFinding {
  /** The whole finding, while the cache still holds it. */
  details?: Finding | undefined;
  /** An earlier review found it, but nobody has been shown it, as far as this one knows. */
  unposted?: boolean | undefined;
  /** The fingerprint of the suppression that was found to name it. */
  dismissedAs?: string | undefined;
}

export interface Carried {
  earlier: Earlier;
  /** Where its lines, or those that replaced them, are now. Absent when the file is gone. */
  place: Place | undefined;
  /** The quoted code still stands at `place`. */
  intact: boolean;
}

/** A file that the change itself added and then renamed is not reported as a rename, so content decides. */
function currentPath(
  code: MaskedCode,
  path: string,
  before: readonly string[] | undefined,
): string | undefined {
  const { files } = code.change;
  if (code.file(path) ? code.file(path)?.status !== "removed" : code.snapshot.has(path)) return path;
  const renamed = files.find((file) => file.oldPath === path && file.status === "renamed");
  if (renamed || !before) return renamed?.path;
  const old = new Set(before.map(squeeze));
  return files
    .filter((file) => file.status === "added" || file.status === "renamed")
    .map((file) => ({ path: file.path, score: overlapOf(old, new Set(file.newLines.map(squeeze))) }))
    .sort((a, b) => b.score - a.score)
    .find(({ score }) => score >= 0.5)?.path;
}

/** A shorter quote is too common to be followed into another file. */
const MOVABLE_QUOTE = 12;

function movedToAnotherFile(code: MaskedCode, earlier: Earlier, all: readonly Earlier[]): Place | undefined {
  const quote = squeeze(earlier.evidence);
  if (quote.length < MOVABLE_QUOTE || earlier.standing === "fixed") return;
  const haveTheirOwn = new Set(
    all.filter(({ evidence }) => squeeze(evidence) === quote).map(({ path }) => path),
  );
  for (const { path, hunks, newLines } of code.change.files) {
    // A patch, a document or the memory file may quote the code, but does not run it.
    if (posix.extname(path) !== posix.extname(earlier.path)) continue;
    if (haveTheirOwn.has(path) || !squeeze(newLines.join("")).includes(quote)) continue;
    const span = locate(code.lines(path), quote).find((found) => edits(hunks, { side: "new", ...found }));
    if (span) return { path, side: "new", ...span };
  }
}

/** A finding about removed code holds for as long as the change removes that code. */
function carryRemoved(code: MaskedCode, earlier: Earlier): Carried {
  const file = code.file(earlier.path) ?? code.change.files.find(({ oldPath }) => oldPath === earlier.path);
  if (!file) return { earlier, place: undefined, intact: false };
  const spans = locate(code.lines(file.path, "old"), earlier.evidence);
  const removed = nearest(
    spans.filter((span) => edits(file.hunks, { side: "old", ...span })),
    earlier,
  );
  const { line, endLine } = removed ?? nearest(spans, earlier) ?? earlier;
  return { earlier, place: { path: file.path, side: "old", line, endLine }, intact: Boolean(removed) };
}

function carryOne(code: MaskedCode, earlier: Earlier, before: readonly string[] | undefined): Carried {
  const path = currentPath(code, earlier.path, before);
  let place: Place | undefined;
  if (path) {
    const now = code.unmaskedLines(path);
    const hunks = before ? diffLines(before, now) : [];
    const line = Math.max(1, Math.min(carryLine(hunks, earlier.line, "start"), now.length));
    const endLine = Math.max(line, Math.min(carryLine(hunks, earlier.endLine, "end"), now.length));
    place = { path, side: "new", line, endLine };
    const spans = locate(code.lines(path), earlier.evidence);
    // Elsewhere in the file, only newly written lines can be this code, moved. Others are look-alikes.
    const same = spans.filter(
      (span) =>
        !before || (span.line <= endLine && span.endLine >= line) || edits(hunks, { side: "new", ...span }),
    );
    const span = nearest(same, place);
    if (span) return { earlier, place: { ...place, ...span }, intact: true };
  }
  return { earlier, place, intact: false };
}

/** Follows each earlier finding's lines through the diffs and renames since its commit. */
export async function carryFindings(
  earlier: readonly Earlier[],
  code: MaskedCode,
  repository: Repository,
): Promise<Carried[]> {
  await code.load(earlier.map(({ path }) => path));
  const onNewSide = earlier.filter(({ side }) => side === "new");
  const commits = new Set(onNewSide.map(({ commit }) => commit));
  commits.delete(code.change.head);
  const versions = new Map(
    await Promise.all(
      [...commits].map(async (commit) => {
        const paths = new Set(
          onNewSide.filter((finding) => finding.commit === commit).map(({ path }) => path),
        );
        return [commit, await repository.read(commit, [...paths])] as const;
      }),
    ),
  );
  // The index leaves files out, so only the repository can say that one is gone.
  const unindexed = onNewSide
    .map(({ path }) => path)
    .filter((path) => !code.file(path) && !code.snapshot.has(path));
  const stillThere = unindexed.length > 0 ? await repository.read(code.change.head, unindexed) : undefined;

  return earlier.map((finding) => {
    if (finding.side === "old") return carryRemoved(code, finding);
    if (stillThere?.has(finding.path)) return { earlier: finding, place: finding, intact: false };
    if (finding.commit === code.change.head) return carryOne(code, finding, code.unmaskedLines(finding.path));
    const bytes = versions.get(finding.commit)?.get(finding.path);
    const carried = carryOne(code, finding, bytes && splitLines(decodeText(bytes)));
    const moved = carried.intact ? undefined : movedToAnotherFile(code, finding, earlier);
    return moved ? { earlier: finding, place: moved, intact: true } : carried;
  });
}
