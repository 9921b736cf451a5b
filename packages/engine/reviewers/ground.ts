import * as z from "zod";
import type { Place } from "../artifact/finding.ts";
import { linesOf } from "../change/hunks.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { distance, locate, squeeze } from "../code/quote.ts";
import { filesEndingIn } from "../context/imports/folders.ts";
import { LineNumber, Words } from "../inquiry/fields.ts";
import { joinPath } from "../text/paths.ts";

/** The model quotes, and the program finds the line. `line` only chooses between equal quotes. */
export const Quotation = z.object({ path: Words, line: LineNumber, quote: Words });
type Quotation = z.infer<typeof Quotation>;

/** The file that a model means, also when it writes `./a.ts`, `b/src/a.ts:12` or only the name. */
export function fileMeant(code: MaskedCode, written: string): string | undefined {
  const isKnown = (path: string) => code.file(path) || code.snapshot.has(path);
  const path = joinPath(written.trim().replace(/^[`"'/]+|(:[\d-]+)?[`"']*$/g, ""));
  const exact = [written, path, path.replace(/^[ab]\//, "")].map(code.paths.real).find(isKnown);
  if (exact || !path) return exact;
  const changed = code.change.files.filter((file) => file.oldPath === path || file.path.endsWith(`/${path}`));
  const matches = changed.length > 0 ? changed.map((file) => file.path) : filesEndingIn(code.snapshot, path);
  return matches.length === 1 ? matches[0] : undefined;
}

/** Models dress a quote in a fence or backticks, copy the listing's numbers and signs, or leave out its middle. */
function readings(quote: string): string[] {
  const bare = (text: string) => text.replace(/^ *(?:L?\d+ *[+:|]?|[+-])(?=\s|$)|^[+-]/gm, "");
  const undressed = quote
    .trim()
    .replace(/^(`{3,}|~{3,})[^\n]*\n([\s\S]*?)\s*\1$|^(`+|["'])([\s\S]*)\3$/, "$2$4");
  const pieces = bare(undressed)
    .split(/…|\.{3}/)
    .filter((piece) => squeeze(piece).length >= 12);
  return [
    ...new Set([quote, undressed, bare(undressed), bare(undressed.replace(/^ *-.*$/gm, "")), ...pieces]),
  ];
}

function placesOf(code: MaskedCode, path: string, quote: string, hint: number): (Place & { rank: number })[] {
  return (["new", "old"] as const).flatMap((side) => {
    const rows = linesOf(code.file(path)?.hunks ?? [], side === "old" ? "removed" : "added");
    const changedAt = new Map(rows.map((row) => [side === "old" ? row.oldLine : row.newLine, row]));
    return locate(code.lines(path, side), quote).flatMap((span) => {
      const lines = Array.from({ length: span.endLine - span.line + 1 }, (_, n) => span.line + n);
      const changed = lines.map((line) => changedAt.get(line)).find(Boolean);
      if (side === "old" && !changed) return [];
      const shownAt = side === "old" && changed ? { line: changed.newLine, endLine: changed.newLine } : span;
      const away = distance(shownAt, { line: hint, endLine: hint });
      const rank = away === 0 && side === "new" ? -1 : away + (changed ? 0 : 1e6);
      return [{ path, side, ...span, rank }];
    });
  });
}

/**
 * Finds the lines that a model quoted: in the file it named, or, when there is no such file, in one of
 * `shownPaths`. The old side counts only for removed code.
 */
export async function ground(
  code: MaskedCode,
  { path, line, quote }: Quotation,
  shownPaths: readonly string[],
): Promise<(Place & { quote: string }) | undefined> {
  const named = fileMeant(code, path);
  const paths = (named ? [named] : shownPaths).filter((candidate) => !code.isDenied(candidate));
  await code.load(paths);
  for (const reading of readings(quote)) {
    const [best] = paths
      .flatMap((candidate) => placesOf(code, candidate, reading, line ?? 0))
      .sort((a, b) => a.rank - b.rank);
    if (best)
      return { path: best.path, side: best.side, line: best.line, endLine: best.endLine, quote: reading };
  }
}

const MAX_PROOF = 4;

/** The cited lines that exist and lie outside the diff. A citation that is not found is only left out of a comment. */
export async function groundProof(code: MaskedCode, entries: readonly unknown[]): Promise<Place[]> {
  const cited = entries.slice(0, MAX_PROOF).flatMap((entry) => Quotation.safeParse(entry).data ?? []);
  const places = await Promise.all(cited.map((quotation) => ground(code, quotation, [])));
  return places.flatMap((found) => {
    if (found?.side !== "new" || code.adds(found)) return [];
    const { quote, ...place } = found;
    return [place];
  });
}
