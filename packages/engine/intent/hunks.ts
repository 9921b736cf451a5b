import type { Change, ChangedFile, Hunk } from "../change/change.ts";
import { digest } from "../text/digest.ts";
import { overlaps } from "../text/lines.ts";
import { type HunkPlace, INTENT_FOLDER, type IntentDocument } from "./document.ts";

interface NamedHunk extends HunkPlace {
  file: ChangedFile;
  /** Absent for a change with no lines, such as a rename or an image. */
  hunk: Hunk | undefined;
}

export function describedFiles(change: Change): ChangedFile[] {
  return change.files
    .filter(({ path }) => !path.startsWith(INTENT_FOLDER))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** All that a tour must cover. */
export function nameHunks(change: Change): NamedHunk[] {
  return describedFiles(change)
    .flatMap((file) => (file.hunks.length > 0 ? file.hunks : [undefined]).map((hunk) => ({ file, hunk })))
    .map(({ file, hunk }, at) => {
      const startLine = hunk?.newStart ?? 0;
      const endLine = startLine + Math.max((hunk?.newLines ?? 0) - 1, 0);
      return { id: `h${at + 1}`, path: file.path, startLine, endLine, file, hunk };
    });
}

/** Leaves out line numbers and unchanged lines, so that a clean rebase does not make a document stale. */
export function changeDigest(change: Change): string {
  const edits = describedFiles(change).map(({ path, hunks }) => {
    const lines = hunks.flatMap((hunk) => hunk.lines);
    const side = (kind: string) => lines.filter((line) => line.kind === kind).map((line) => line.text);
    return [path, side("removed"), side("added")];
  });
  return digest(edits).slice(0, 16);
}

/** Review Assist's documents have no digest. One of those is stale once its tour and the change's hunks part ways. */
export function isStale(document: IntentDocument, change: Change): boolean {
  if (document.changeDigest) return document.changeDigest !== changeDigest(change);
  const toured = document.tour.flatMap(({ hunks }) => hunks);
  const present = nameHunks(change).filter(({ hunk }) => hunk);
  const among = (places: readonly HunkPlace[]) => (place: HunkPlace) =>
    places.some((other) => other.path === place.path && overlaps(other, place));
  const withLines = toured.filter(({ path, startLine }) => startLine > 0 && !path.startsWith(INTENT_FOLDER));
  return !withLines.every(among(present)) || !present.every(among(toured));
}
