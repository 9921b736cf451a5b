import * as z from "zod";
import type { WalkthroughStep } from "../artifact/artifact.ts";
import type { ChangedFile } from "../change/change.ts";
import { type Listing, pathsOf } from "../code/listing.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { fenced } from "../gateway/fence.ts";
import { Entries, LineNumber, Words } from "../inquiry/fields.ts";
import type { Outline } from "../reuse/memo.ts";
import { groupBy } from "../text/group-by.ts";
import { clip } from "../text/lines.ts";
import { fileMeant } from "./ground.ts";

/** Fewer changed lines than this are read faster than a walkthrough of them. */
const WORTH_A_WALKTHROUGH = 30;
const MAX_ATTENTION = 5;
const MAX_SENTENCE = 300;

const Step = z.object({ purpose: Words, paths: Entries, attention: Entries });
const Attention = z.object({ path: Words, line: LineNumber, why: Words });

interface Chunk {
  listings: readonly Listing[];
  searches: readonly { walkthrough: unknown[] }[];
}

export function isTiny(files: readonly ChangedFile[]): boolean {
  return files.reduce((sum, file) => sum + file.additions + file.deletions, 0) < WORTH_A_WALKTHROUGH;
}

/** Lets a later review, which reads only some files, put them among the others. */
export function showSteps(steps: Outline["steps"]): string {
  const text = fenced("The walkthrough so far", steps.map(({ purpose }) => purpose).join("\n"));
  return text && `${text}\nRepeat a purpose word for word for the files that it still describes.`;
}

const rowsOf = (file: ChangedFile | undefined) =>
  file?.hunks.flatMap(({ lines }) => lines).filter(({ kind }) => kind !== "removed") ?? [];

/** What one chunk's finder said of the files that it `mayPlace`. What cannot be read is left out. */
function readOutline({ searches, listings }: Chunk, mayPlace: (path: string) => boolean, code: MaskedCode) {
  const said = searches
    .flatMap((search) => search.walkthrough)
    .flatMap((entry) => Step.safeParse(entry).data ?? []);
  const steps = said.map(({ purpose, paths }) => ({
    purpose: clip(purpose.trim(), MAX_SENTENCE),
    paths: paths.flatMap((path) => fileMeant(code, Words.parse(path)) ?? []).filter(mayPlace),
  }));
  const attention = said
    .flatMap((step) => step.attention)
    .flatMap((entry) => Attention.safeParse(entry).data ?? [])
    .flatMap(({ path: written, line, why }) => {
      const path = fileMeant(code, written);
      if (!path || !why.trim() || !pathsOf(listings).includes(path)) return [];
      const row = rowsOf(code.file(path)).findIndex(({ newLine }) => newLine === line);
      return { path, row, why: clip(why.trim(), MAX_SENTENCE) };
    });
  return { steps: steps.filter(({ purpose }) => purpose), attention };
}

/** Joins the chunks' accounts, and keeps the last review's for the files that were not read again. */
export function outlineOf(
  chunks: readonly Chunk[],
  before: Outline | undefined,
  isReused: (path: string) => boolean,
  code: MaskedCode,
): Outline {
  const old = before?.steps ?? [];
  const rankOf = new Map(old.flatMap(({ paths }, rank) => paths.map((path) => [path, rank])));
  const read = new Set(chunks.flatMap(({ listings }) => pathsOf(listings)));
  const fresh = chunks.map((chunk) => {
    const own = new Set(pathsOf(chunk.listings));
    return readOutline(chunk, (path) => own.has(path) || !(read.has(path) || rankOf.has(path)), code);
  });
  const keepsOrder = [...rankOf.keys()].some(isReused);
  const steps = fresh
    .flatMap((outline) => outline.steps)
    .map((step) => {
      const ranks = step.paths.map((path) => rankOf.get(path) ?? old.length);
      const same = old.findIndex(({ purpose }) => purpose === step.purpose);
      const oldRank = same < 0 ? Math.min(...ranks) : same;
      return { ...step, rank: keepsOrder ? oldRank : -1 };
    });

  const placed = new Set<string>();
  const isFirstPlace = (path: string) => {
    if (!code.file(path) || placed.has(path)) return false;
    placed.add(path);
    return true;
  };
  const all = [...steps, ...old.map((step, rank) => ({ ...step, rank }))]
    .map((step) => ({ ...step, paths: step.paths.filter(isFirstPlace) }))
    .filter(({ paths }) => paths.length > 0)
    .sort((a, b) => a.rank - b.rank);
  return {
    steps: [...groupBy(all, ({ purpose }) => purpose)].map(([purpose, same]) => ({
      purpose,
      paths: same.flatMap(({ paths }) => paths),
    })),
    attention: [
      ...fresh.flatMap(({ attention }) => attention),
      ...(before?.attention.filter(({ path }) => isReused(path)) ?? []),
    ],
  };
}

/** Every changed file stands in one step, so that a reader who follows it misses none. */
export function walkthroughOf(
  { steps, attention }: Outline,
  reviewable: readonly ChangedFile[],
  code: MaskedCode,
): WalkthroughStep[] {
  const { files } = code.change;
  if (steps.length === 0 || isTiny(reviewable)) return [];
  const placed = new Set(steps.flatMap(({ paths }) => paths));
  const others = files.map(({ path }) => path).filter((path) => !placed.has(path));
  const places = attention
    .slice(0, MAX_ATTENTION)
    .map(({ path, row, why }) => ({ path, line: rowsOf(code.file(path))[row]?.newLine, why }));
  return [...steps, ...(others.length > 0 ? [{ purpose: "Other files", paths: others }] : [])].map(
    (step) => ({
      ...step,
      attention: places.filter(({ path }) => step.paths.includes(path)),
    }),
  );
}
