import type { LineRange } from "../../text/lines.ts";
import type { Candidate } from "../candidate.ts";
import { openingOf } from "../structure/boundaries.ts";
import type { Sources } from "../structure/sources.ts";
import type { Edit } from "./edit.ts";

/** Search by vector. Scores run from 0 to 1. */
export type SemanticSearch = (
  queries: string[],
  limit: number,
) => Promise<(LineRange & { path: string; score: number })[]>;

const MAX_QUERIES = 10;
const QUERY_CHARS = 2000;
const MAX_MATCHES = 8;

/** Code whose summary is close in meaning to the changed lines. */
export async function gatherByMeaning(
  sources: Sources,
  edits: Edit[],
  search: SemanticSearch,
): Promise<Candidate[]> {
  const asked = edits.filter(({ added }) => added.length > 0).slice(0, MAX_QUERIES);
  const serves = asked.map(({ file }) => file.path);
  const queries = asked.map(({ file, changedLines }) =>
    [file.path, ...changedLines.filter(({ removed }) => !removed).map(({ text }) => text.trim())]
      .join("\n")
      .slice(0, QUERY_CHARS),
  );
  const matches = queries.length > 0 ? await search(queries, MAX_MATCHES) : [];
  const found = matches.map(async (match): Promise<Candidate[]> => {
    const source = await sources.skimmed(match.path);
    if (!source) return [];
    const find = { signal: "vectors", strength: match.score, reason: "close in meaning", serves } as const;
    return [{ source, ...openingOf(source, match, 24), continuesTo: match.endLine, ...find }];
  });
  return (await Promise.all(found)).flat();
}
