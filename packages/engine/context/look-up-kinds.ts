import { fileNameOf, isBelow, joinPath } from "../text/paths.ts";
import type { Candidate } from "./candidate.ts";
import { filesEndingIn, filesInFolder, filesNamed } from "./imports/folders.ts";
import { nearestFirst } from "./imports/proximity.ts";
import { interleave } from "./interleave.ts";
import { definitionsIn, filesWhere, filesWith } from "./links/definers.ts";
import { mostTellingFirst, searchText } from "./search.ts";
import { commentStart, linesAround } from "./structure/boundaries.ts";
import { definitionsAround, IDENTIFIER, isImportLine, referencesTo } from "./structure/references.ts";
import type { Source } from "./structure/source.ts";
import type { Sources } from "./structure/sources.ts";

export type Place = Pick<Candidate, "source" | "startLine" | "endLine" | "reason" | "continuesTo">;

export interface Found {
  places: Place[];
  /** What the reviewer must know to read the places, or their absence, rightly. */
  note?: string | undefined;
}

export interface Question {
  sources: Sources;
  path: string;
  query: string;
  startLine: number | null;
  endLine: number | null;
  maskedLines(file: { path: string; text: string }): string[];
}

const MAX_FILES = { read: 300, opened: 40, parsed: 12 };
const NOT_INDEXED =
  "is not among the indexed files: it does not exist, or is a secret, binary, generated or lock file";

const present = (sources: (Source | undefined)[]) => sources.filter((source) => source !== undefined);
const unsearched = (files: number) =>
  files > 0 ? `${files} more files were not searched; narrow it with a path` : undefined;

/** Some files in which a name stands unmasked, so that a note cannot confirm a guess at a secret. */
async function mentions({ sources, maskedLines }: Question, paths: string[], name: string): Promise<string> {
  const shows = (text: string, path: string) =>
    maskedLines({ path, text }).some((line) => line.includes(name));
  return (await filesWhere(sources, paths.slice(0, 5), shows)).join(", ");
}

export async function read({ sources, path, startLine, endLine }: Question): Promise<Found> {
  const { snapshot } = sources;
  const matches = snapshot.has(path) ? [path] : filesEndingIn(snapshot, path);
  const source = matches.length === 1 ? await sources.skimmed(matches[0] ?? "") : undefined;
  if (!source) {
    const inside = filesInFolder(snapshot, path).map(fileNameOf);
    if (inside.length > 0)
      return { places: [], note: `a folder of ${inside.length} files: ${inside.slice(0, 40).join(", ")}` };
    const namesakes = nearestFirst(filesNamed(snapshot, fileNameOf(path)), path).slice(0, 3);
    return {
      places: [],
      note: `it ${NOT_INDEXED}${namesakes.length > 0 ? `. There is ${namesakes.join(", ")}` : ""}`,
    };
  }
  const { length } = source.lines;
  const first = Math.max(1, Math.min(startLine ?? 1, endLine ?? Infinity));
  if (first > length) return { places: [], note: `the file has only ${length} lines` };
  const last = Math.min(length, Math.max(endLine ?? length, startLine ?? 1));
  return { places: [{ source, startLine: first, endLine: last, reason: "as requested" }] };
}

/** The last name of `Cart.total()`, and the one before it. */
function namesIn(query: string) {
  const [name = "", owner] = (query.replace(/\(.*/, "").match(IDENTIFIER) ?? []).reverse();
  return { name, owner };
}

export async function definition(question: Question): Promise<Found> {
  const { sources, path, query } = question;
  const { name, owner } = namesIn(query);
  const acquainted = new Set(owner ? filesWith(sources, owner) : []);
  const holders = mostTellingFirst(sources, nearestFirst(filesWith(sources, name), path));
  const first = holders.filter((item) => item === path || `/${item}`.includes(`/${owner ?? name}.`));
  const paths = [...new Set([...first, ...holders.filter((item) => acquainted.has(item)), ...holders])];
  const links = await definitionsIn(sources, paths.slice(0, MAX_FILES.read), name, MAX_FILES.parsed);
  const owned = links.filter((link) => owner && link.definition.owner === owner);
  const places = (owned.length > 0 ? owned : links).map(({ source, definition: { startLine, endLine } }) => ({
    source,
    startLine: commentStart(source, startLine, 12),
    endLine,
    reason: `defines ${name}`,
  }));
  const seen = places.length === 0 && (await mentions(question, holders, name));
  return {
    places,
    note: seen
      ? `no definition recognized; it may be local or another package's. The name is in ${seen}`
      : undefined,
  };
}

export async function usages(question: Question): Promise<Found> {
  const { sources, path, query } = question;
  const { name } = namesIn(query);
  // A model names the defining file as often as the place to search, so the path only orders the results.
  const holders = mostTellingFirst(sources, nearestFirst(filesWith(sources, name), path));
  const opened = holders
    .slice(0, MAX_FILES.opened)
    .map((item, at) => (at < MAX_FILES.parsed ? sources.parsed : sources.skimmed)(item));
  const byFile = present(await Promise.all(opened)).map((source) => {
    const references = referencesTo(source, name);
    const inCode = references.filter(({ line }) => !isImportLine(source, line));
    return (inCode.length > 0 ? inCode : references).slice(0, 50).map(({ line, called }) => {
      const inside = definitionsAround(source, line).at(-1)?.name;
      const reason = `${called ? "calls" : "uses"} ${name}${inside ? ` in ${inside}` : ""}`;
      return { source, ...linesAround(source, line, 2), reason };
    });
  });
  const places = interleave(byFile);
  const more = holders.length - opened.length;
  if (more > 0) return { places, note: `${more} more files hold the name and were not searched` };
  const seen = places.length === 0 && (await mentions(question, holders, name));
  return {
    places,
    note: seen ? `no use in code; the name is only defined, quoted or in comments, in ${seen}` : undefined,
  };
}

export async function search({ sources, path, query, maskedLines }: Question): Promise<Found> {
  const folder = joinPath(path.replace(/[^/]*\*.*/, ""));
  const ending = /\*([^*/{}]*)$/.exec(path)?.[1] ?? "";
  const scope = sources.snapshot.paths.filter(
    (item) => (item === folder || isBelow(item, folder)) && item.endsWith(ending),
  );
  if (scope.length === 0) return { places: [], note: `${path} ${NOT_INDEXED}` };
  const { paths, matches, skipped } = await searchText(sources, scope, query);
  const opened = present(await Promise.all(paths.slice(0, MAX_FILES.opened).map(sources.skimmed)));
  // Matching masked lines keeps a search from confirming a guess at a secret.
  const byFile = opened.map((source) =>
    maskedLines(source)
      .flatMap((text, at) => (matches(text) ? [at + 1] : []))
      .slice(0, 50)
      .map((line) => ({ source, ...linesAround(source, line, 1), reason: "matches" })),
  );
  return { places: interleave(byFile), note: unsearched(skipped + paths.length - opened.length) };
}
