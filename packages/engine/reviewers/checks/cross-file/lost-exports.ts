import type { ChangedFile } from "../../../change/change.ts";
import { linesOf } from "../../../change/hunks.ts";
import { resolveImport } from "../../../context/imports/resolve.ts";
import { wordOffsets } from "../../../context/structure/references.ts";
import type { Source } from "../../../context/structure/source.ts";
import type { Sources } from "../../../context/structure/sources.ts";
import { uniqueBy } from "../../../text/group-by.ts";

/** The repository on both sides of the change. */
export interface Sides {
  before: Sources;
  after: Sources;
}

export interface LostExport {
  name: string;
  /** Counted in the old text. */
  line: number;
}

const starsOf = (source: Source | undefined) =>
  source?.imports.filter(({ reexport, local }) => reexport && local === "*") ?? [];

function namesOf(source: Source | undefined): string[] {
  const own = source?.exports.map(({ name }) => name) ?? [];
  const passedOn = source?.imports.filter(({ reexport }) => reexport).map(({ local }) => local) ?? [];
  return [...own, ...passedOn].filter((name) => name !== "*" && name !== "");
}

/** Names that the file offered and no longer lists. It may still offer some of them by another way. */
export async function lostExports({ before, after }: Sides, file: ChangedFile): Promise<LostExport[]> {
  const [old, now] = await Promise.all([
    before.outlined(file.oldPath),
    file.path === file.oldPath && after.snapshot.has(file.path)
      ? after.newSide(file)
      : after.outlined(file.oldPath),
  ]);
  if (!old) return [];
  const lost = namesOf(old).map((name) => ({ name, line: removalLine(file, old, name) }));
  for (const star of starsOf(old).filter(({ from }) => !starsOf(now).some((kept) => kept.from === from))) {
    for (const target of await resolveImport(before, old.path, star)) {
      lost.push(...namesOf(await before.outlined(target)).map((name) => ({ name, line: star.line })));
    }
  }
  const kept = new Set(namesOf(now));
  return uniqueBy(lost, ({ name }) => name).filter(({ name }) => !kept.has(name));
}

function removalLine(file: ChangedFile, old: Source, name: string): number {
  const defined = old.definitions.find((item) => item.name === name && item.scope === "top")?.nameLine;
  const mentions = linesOf(file.hunks, "removed").filter(({ text }) => wordOffsets(text, name).length > 0);
  const best =
    mentions.find(({ oldLine }) => oldLine === defined) ??
    mentions.find(({ text }) => /\bexports?\b/.test(text));
  return (best ?? mentions[0])?.oldLine ?? defined ?? 1;
}
