import { RE2JS } from "re2js";
import { filesWith, typeOfFile } from "./links/definers.ts";
import { IDENTIFIER } from "./structure/references.ts";
import { type Sources, withinBytes } from "./structure/sources.ts";

const MAX_READ_BYTES = 16_000_000;
/** RE2 takes linear time, but far more of it than a search for plain text. */
const MAX_PATTERN_BYTES = 2_000_000;
const MAX_PROGRAM_SIZE = 500;

export interface Matches {
  /** Files that may match, judged by their unmasked text. */
  paths: string[];
  matches(line: string): boolean;
  /** How many files were left unread. */
  skipped: number;
}

/** Source before configuration, tests and prose. */
export function mostTellingFirst(sources: Sources, paths: readonly string[]): string[] {
  const order = ["source", "config", "test", "docs"];
  return [...paths].sort(
    (a, b) => order.indexOf(typeOfFile(sources, a)) - order.indexOf(typeOfFile(sources, b)),
  );
}

function compile(query: string): RE2JS | undefined {
  if (!/[\\|*+?[^$]/.test(query)) return undefined;
  try {
    const pattern = RE2JS.compile(query, RE2JS.MULTILINE);
    return pattern.programSize() <= MAX_PROGRAM_SIZE ? pattern : undefined;
  } catch {
    // Code such as `items[0` is a fair thing to search for, and no pattern.
    return undefined;
  }
}

async function scan(
  sources: Sources,
  paths: string[],
  maxBytes: number,
  matches: Matches["matches"],
): Promise<Matches> {
  const read = [...withinBytes(sources, paths, maxBytes)];
  const texts = await Promise.all(read.map(sources.text));
  return {
    paths: read.filter((_, at) => matches(texts[at] ?? "")),
    matches,
    skipped: paths.length - read.length,
  };
}

/** Looks for the query as plain text and, failing that, as an RE2 pattern. */
export async function searchText(
  sources: Sources,
  scope: readonly string[],
  query: string,
): Promise<Matches> {
  const words = [...query.replace(/\\\w/g, "  ").matchAll(IDENTIFIER)].map((match) => match[0]);
  const byRarity = words.sort((a, b) => sources.snapshot.countWith(a) - sources.snapshot.countWith(b));
  const inScope = new Set(scope);
  const holders = byRarity.flatMap((word) => mostTellingFirst(sources, filesWith(sources, word)));
  const likely = [...new Set(holders)].filter((path) => inScope.has(path));
  // The index knows whole names only, so a part of one can be in any file.
  const ordered = [...new Set([...likely, ...mostTellingFirst(sources, scope)])];

  const plain = await scan(sources, ordered, MAX_READ_BYTES, (text) => text.includes(query));
  const pattern = plain.paths.length === 0 && compile(query);
  return pattern ? scan(sources, ordered, MAX_PATTERN_BYTES, (text) => pattern.test(text)) : plain;
}
