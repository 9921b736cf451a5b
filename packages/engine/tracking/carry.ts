import { posix } from "node:path";
import type { Place, QuotedPlace } from "../artifact/finding.ts";
import { edits } from "../change/anchor.ts";
import type { ChangedFile, Hunk } from "../change/change.ts";
import { carryLine, diffLines } from "../change/hunks.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { locate, nearest, squeeze } from "../code/quote.ts";
import { hasMask } from "../redaction/secrets.ts";
import type { Recheck } from "../reuse/memo.ts";
import { groupBy } from "../text/group-by.ts";
import { overlapOf } from "../text/similarity.ts";
import type { Candidate } from "./candidate.ts";

/** One of a finding's places, followed to the commit under review. */
export interface TrackedPlace extends QuotedPlace {
  /** `edited`: other lines have replaced the quoted ones. `gone`: so is the file. `left`: the base now holds them. */
  code: "intact" | "edited" | "gone" | "left";
  /** What happened to its file since the place was recorded. */
  since: readonly Hunk[];
  /** What the masks in its evidence hide. It tells one secret from the next, and is never stored or shown. */
  hidden?: string | undefined;
  /** The candidate of this review that stands here. */
  found?: Candidate | undefined;
  /** What a re-check said of it: in this review, or in an earlier one if nothing that bears on it has changed. */
  rechecked?: Recheck | undefined;
}

export function hiddenBy({ evidence, line, endLine }: QuotedPlace, unmasked: readonly string[]): string {
  const text = unmasked.slice(line - 1, endLine).join("\n");
  return evidence.split(/<REDACTED:\w+>/).reduce((rest, shown) => rest.replace(shown, ""), text);
}

/** Files as they were at a finding's commit. */
type Versions = ReadonlyMap<string, readonly string[]> | undefined;

/** The diff shows no rename of a file that the change itself added, nor one that was undone, so content decides. */
function currentPath(code: MaskedCode, path: string, versions: Versions): string | undefined {
  const { files } = code.change;
  if (code.file(path) ? code.file(path)?.status !== "removed" : code.snapshot.has(path)) return path;
  const renamed = files.find((file) => file.oldPath === path && file.status === "renamed");
  const before = versions?.get(path);
  if (renamed || !before) return renamed?.path;
  const old = new Set(before.map(squeeze));
  const isBack = (file: ChangedFile) => !code.file(path) && !versions?.has(file.path);
  return files
    .filter((file) => (file.status === "modified" ? isBack(file) : file.status !== "removed"))
    .map((file) => ({ path: file.path, score: overlapOf(old, new Set(file.newLines.map(squeeze))) }))
    .sort((a, b) => b.score - a.score)
    .find(({ score }) => score >= 0.5)?.path;
}

/** A shorter quote is too common to be followed into another file. */
const MOVABLE_QUOTE = 12;

function movedToAnotherFile(
  code: MaskedCode,
  place: QuotedPlace,
  all: readonly QuotedPlace[],
): Place | undefined {
  const quote = squeeze(place.evidence);
  if (quote.length < MOVABLE_QUOTE) return;
  const haveTheirOwn = new Set(
    all.filter(({ evidence }) => squeeze(evidence) === quote).map(({ path }) => path),
  );
  for (const { path, hunks } of code.change.files) {
    // A patch, a document or the memory file may quote the code, but does not run it.
    if (posix.extname(path) !== posix.extname(place.path) || haveTheirOwn.has(path)) continue;
    const span = locate(code.lines(path), quote).find((found) => edits(hunks, { side: "new", ...found }));
    if (span) return { path, side: "new", ...span };
  }
}

/** A finding about removed code holds for as long as the change removes that code. */
function carryRemoved(code: MaskedCode, place: QuotedPlace): TrackedPlace {
  const file = code.file(place.path) ?? code.change.files.find(({ oldPath }) => oldPath === place.path);
  if (!file) return { ...place, code: "gone", since: [] };
  const spans = locate(code.lines(file.path, "old"), place.evidence);
  const removed = nearest(
    spans.filter((span) => edits(file.hunks, { side: "old", ...span })),
    place,
  );
  const span = removed ?? nearest(spans, place);
  return {
    ...place,
    ...span,
    path: file.path,
    code: removed || !place.evidence ? "intact" : "edited",
    since: [],
  };
}

function carryInFile(code: MaskedCode, place: QuotedPlace, versions: Versions): TrackedPlace {
  const before = versions?.get(place.path);
  const path = currentPath(code, place.path, versions);
  if (!path) return { ...place, code: "gone", since: [] };
  const now = code.unmaskedLines(path);
  const since = before ? diffLines(before, now) : [];
  const line = Math.max(1, Math.min(carryLine(since, place.line, "start"), now.length));
  const endLine = Math.max(line, Math.min(carryLine(since, place.endLine, "end"), now.length));
  const carried = { ...place, path, line, endLine, since };
  if (!place.evidence) return { ...carried, code: "intact" };
  // Elsewhere in the file, only newly written lines can be this code, moved. Others are look-alikes.
  const same = locate(code.lines(path), place.evidence).filter(
    (span) =>
      !before || (span.line <= endLine && span.endLine >= line) || edits(since, { side: "new", ...span }),
  );
  const span = nearest(same, carried);
  if (!span) return { ...carried, code: "edited" };
  const file = code.file(path);
  const isInBase = !file || (file.kind === "text" && !code.adds({ ...carried, ...span }));
  return { ...carried, ...span, code: place.added && isInBase ? "left" : "intact" };
}

interface Recorded {
  places: readonly QuotedPlace[];
  commit: string;
  standing: string;
}

/** Follows each finding's places through the diffs and renames since its commit. */
export async function carryPlaces(
  findings: readonly Recorded[],
  code: MaskedCode,
): Promise<TrackedPlace[][]> {
  const all = findings.flatMap(({ places }) => places);
  const pathsIn = (places: readonly QuotedPlace[]) =>
    places.flatMap(({ path, side }) => (side === "new" ? path : []));
  await code.load(pathsIn(all));
  // The index leaves files out, so only the repository can say that one is gone.
  const unindexed = pathsIn(all).filter((path) => !code.file(path) && !code.snapshot.has(path));
  const modified = code.change.files.filter(({ status }) => status === "modified").map(({ path }) => path);
  const versions = new Map(
    await Promise.all(
      [...groupBy(findings, ({ commit }) => commit)].map(async ([commit, own]) => {
        const paths = pathsIn(own.flatMap(({ places }) => places));
        const mayBeRenamedBack = paths.some((path) => unindexed.includes(path));
        return [
          commit,
          await code.versionsAt(commit, mayBeRenamedBack ? [...paths, ...modified] : paths),
        ] as const;
      }),
    ),
  );
  const stillThere =
    unindexed.length > 0 ? await code.repository.read(code.change.head, unindexed) : undefined;

  return findings.map(({ places, commit, standing }) =>
    places.map((place): TrackedPlace => {
      if (place.side === "old") return carryRemoved(code, place);
      if (stillThere?.has(place.path)) return { ...place, code: place.added ? "left" : "edited", since: [] };
      const before = versions.get(commit)?.get(place.path);
      const hidden = before && hasMask(place.evidence) ? hiddenBy(place, before) : undefined;
      const carried = { ...carryInFile(code, place, versions.get(commit)), hidden };
      const mayHaveMoved = carried.code !== "intact" && standing !== "fixed" && commit !== code.change.head;
      const moved = mayHaveMoved && movedToAnotherFile(code, place, all);
      return moved ? { ...carried, ...moved, code: "intact", since: [] } : carried;
    }),
  );
}
