import { posix } from "node:path";
import { fileType } from "../../change/file-type.ts";
import { memoized } from "../../text/memoized.ts";
import { closestOf } from "../imports/proximity.ts";
import { languageOf } from "../structure/languages.ts";
import { wordOffsets } from "../structure/references.ts";
import type { Source } from "../structure/source.ts";
import { type Sources, withinBytes } from "../structure/sources.ts";
import type { Definition } from "../structure/structure.ts";

export interface Link {
  source: Source;
  definition: Definition;
  /** From 0 to 1. */
  confidence: number;
}

const MAX_HOLDERS = 400;
const DEEP_BYTES_A_FILE = 6000;
/** Files read in search of a definition: at first, and then only if none of those clearly has it. */
const FIRST_READ = 24;
const FURTHER_BYTES = 1_500_000;
const MAX_ROUNDS = 3;

/** Code refers only to code of its own family. */
export const familyOf = (path: string) => languageOf(path)?.modules ?? posix.extname(path);

const perSnapshot = memoized(
  ({ snapshot }: Sources) => ({
    typeOf: memoized(fileType),
    familyOf: memoized(familyOf),
    filesWith: memoized((name: string) => snapshot.filesWith(name)),
  }),
  new WeakMap(),
);

export const typeOfFile = (sources: Sources, path: string) => perSnapshot(sources).typeOf(path);
export const filesWith = (sources: Sources, name: string): readonly string[] =>
  perSnapshot(sources).filesWith(name);

/**
 * Files that hold a name and that `path` could refer to or be used by. Tests count only for a test. Of a common
 * name's files, only the closest are given, and those that also hold one of `clues`.
 */
export function codeWith(
  sources: Sources,
  name: string,
  path: string,
  clues: readonly string[] = [],
): string[] {
  const known = perSnapshot(sources);
  const [family, inTest] = [known.familyOf(path), known.typeOf(path) === "test"];
  let holders = known.filesWith(name);
  if (holders.length > MAX_HOLDERS) {
    const telling = clues.filter((clue) => sources.snapshot.countWith(clue) <= 4 * MAX_HOLDERS);
    const acquainted = new Set(telling.flatMap(known.filesWith));
    const lists = [holders, holders.filter((other) => acquainted.has(other))];
    holders = [...new Set(lists.flatMap((list) => closestOf(list, path, MAX_HOLDERS)))];
  }
  return holders.filter(
    (other) => known.familyOf(other) === family && (inTest || known.typeOf(other) !== "test"),
  );
}

const USE_BEFORE =
  /[.=(,'"`!&|?]\s*$|->$|\b(?:return|await|new|yield|throw|if|else|in|of|case|import|from)\b|^\s*(?:\/\/|\* |# )|= /;
const KEYWORD_BEFORE =
  /\b(?:class|struct|interface|enum|trait|type|module|record|def|func|fun|fn|function|const|let|var|static|define)\b/;

/** A test that costs far less than parsing, and errs towards yes. */
export function mayDefineAt(text: string, offset: number, name: string): boolean {
  const before = text.slice(Math.max(0, offset - 200), offset).replace(/^.*\n/s, "");
  const after = text.slice(offset + name.length, offset + name.length + 200).replace(/\r?\n.*/s, "");
  if (USE_BEFORE.test(before) && !/^\s*def self\.$|(?:exports|prototype)\.$/.test(before)) return false;
  if (KEYWORD_BEFORE.test(before)) return true;
  const isStatement = before.trim() === "" && /^\([^:]*\)[;,]$/.test(after);
  return (
    !isStatement &&
    (/^\??\s*[(<:=;{]/.test(after) || (/^\s*}?\s*$/.test(before) && /^(?: +[\w*[]|,?$)/.test(after)))
  );
}

/** How clearly a text declares a name. A call that stands alone on its line is a `maybe` in most languages. */
const SIGN = { none: 0, maybe: 1, clear: 2, topLevel: 3 };
const DECLARING_WORD =
  /\b(?:class|struct|interface|enum|trait|type|module|record|def|func|fun|fn|function\*?|const|let|var|define) (\([^()]*\) |self\.)?$/;

function signAt(text: string, offset: number, name: string): number {
  const before = text.slice(Math.max(text.lastIndexOf("\n", offset) + 1, offset - 200), offset);
  const [declaring, receiver] =
    (!/\/\/|^\s*[*#] |\bimport\b/.test(before) && DECLARING_WORD.exec(before)) || [];
  if (declaring) return receiver || /^\s/.test(before) ? SIGN.clear : SIGN.topLevel;
  if (!mayDefineAt(text, offset, name)) return SIGN.none;
  const after = text.slice(offset + name.length, offset + name.length + 200).replace(/\r?\n.*/s, "");
  const followsType = /(?:^|[\w>\]*&] [*&]*)$/.test(before) && !/\b(?:go|defer) $/.test(before);
  const isSignature = /^[<(].*\)(?::| [\w({*[])/.test(after) && !/\b(?:func|function) ?\(/.test(after);
  return isSignature || (followsType && /^(?:[<(]| = )/.test(after)) ? SIGN.clear : SIGN.maybe;
}

const signIn = (text: string, name: string) =>
  wordOffsets(text, name).reduce((best, offset) => Math.max(best, signAt(text, offset, name)), SIGN.none);

export const clearlyDefines = (text: string, name: string) => signIn(text, name) >= SIGN.clear;

/** Those of the paths that may define a name, the clearest first, so that its users do not crowd them out. */
export async function likelyDefiners(
  sources: Sources,
  paths: readonly string[],
  name: string,
  topLevel = false,
) {
  const best = topLevel ? SIGN.topLevel : SIGN.clear;
  const signsOf = (files: readonly string[]) =>
    Promise.all(
      files.map(async (path) => ({
        path,
        sign: Math.min(best, signIn((await sources.text(path)) ?? "", name)),
      })),
    );
  const signs = await signsOf(paths.slice(0, FIRST_READ));
  if (signs.every(({ sign }) => sign < best))
    signs.push(...(await signsOf([...withinBytes(sources, paths.slice(FIRST_READ), FURTHER_BYTES)])));
  return signs
    .filter(({ sign }) => sign > SIGN.none)
    .sort((a, b) => b.sign - a.sign)
    .map(({ path }) => path);
}

/** Those of the paths whose text passes, in their order. They are read together. */
export async function filesWhere(
  sources: Sources,
  paths: readonly string[],
  passes: (text: string, path: string) => boolean,
) {
  const texts = await Promise.all(paths.map(sources.text));
  return paths.filter((path, at) => passes(texts[at] ?? "", path));
}

/** The definitions of a name in `limit` of these files. `wanted` narrows them to top-level ones, or to those that pass. */
export async function definitionsIn(
  sources: Sources,
  paths: readonly string[],
  name: string,
  limit: number,
  wanted: "top" | ((link: Link) => boolean) = () => true,
): Promise<Link[]> {
  const definers = await likelyDefiners(sources, paths, name, wanted === "top");
  const read = async (open: Sources["parsed"], files: string[]) =>
    (await Promise.all(files.map(open)))
      .flatMap((source) => (source ? namedIn(source, name) : []))
      .filter(wanted === "top" ? ({ definition }) => definition.scope === "top" : wanted);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const files = definers.slice(round * limit, (round + 1) * limit);
    const likely =
      round === 0 ? files : await filesWhere(sources, files, (text) => clearlyDefines(text, name));
    const links = await read(sources.outlined, likely);
    if (links.length > 0) return links;
  }
  if (wanted === "top") return [];
  // The methods of an object that a function returns are not in an outline.
  return read(sources.parsed, [...withinBytes(sources, definers.slice(0, limit), limit * DEEP_BYTES_A_FILE)]);
}

export function namedIn(source: Source, name: string): Link[] {
  return source.definitions
    .filter((definition) => definition.name === name && definition.kind !== "extension")
    .map((definition) => ({ source, definition, confidence: 1 }));
}
