import { covers, type Place } from "../change/anchor.ts";
import { hasMask } from "../redaction/secrets.ts";
import type { MaskedCode } from "./code.ts";
import { distance, locate, squeeze } from "./quote.ts";

export interface Quotation {
  path: string;
  /** Only a hint: it chooses between equal quotes. */
  line: number;
  quote: string;
}

/** Models sometimes copy the listing's line numbers and signs along with the code. */
function readings(quote: string): string[] {
  const bare = (text: string) => text.replace(/^ *\d*[+-]?(?=\s|$)|^[+-]/gm, "");
  return [quote, bare(quote), bare(quote.replace(/^ *-.*$/gm, ""))];
}

function placesOf(code: MaskedCode, path: string, quote: string, hint: number): (Place & { rank: number })[] {
  const changedRows =
    code.file(path)?.hunks.flatMap((hunk) => hunk.lines.filter((row) => row.kind !== "context")) ?? [];
  return (["new", "old"] as const).flatMap((side) =>
    locate(code.lines(path, side), quote).flatMap((span) => {
      const changed = changedRows.find((row) => covers({ side, ...span }, row));
      if (side === "old" && !changed) return [];
      const shownAt = side === "old" && changed ? { line: changed.newLine, endLine: changed.newLine } : span;
      const away = distance(shownAt, { line: hint, endLine: hint });
      const rank = away === 0 && side === "new" ? -1 : away + (changed ? 0 : 1e6);
      return [{ path, side, ...span, rank }];
    }),
  );
}

/**
 * Finds the lines that a model quoted: in the file it named, or, when there is no such file, in one of
 * `shownPaths`. The old side counts only for removed code.
 */
export function ground(
  code: MaskedCode,
  { path, line, quote }: Quotation,
  shownPaths: readonly string[],
): Place | undefined {
  const paths = code.file(path) || code.snapshot.has(path) ? [path] : shownPaths;
  for (const reading of readings(quote)) {
    const [best] = paths
      .filter((candidate) => !code.isDenied(candidate))
      .flatMap((candidate) => placesOf(code, candidate, reading, line))
      .sort((a, b) => a.rank - b.rank);
    if (best) return { path: best.path, side: best.side, line: best.line, endLine: best.endLine };
  }
}

const indentOf = (text: string) => /^[ \t]*/.exec(text)?.[0] ?? "";

/** The model's code, if committing it would replace exactly the quoted lines with something else. */
export function exactReplacement(quote: string, evidence: string, code: string | null): string | undefined {
  if (!code?.trim() || hasMask(code) || hasMask(evidence) || squeeze(quote) !== squeeze(evidence)) return;
  let replacement = code.replace(/\r/g, "").replace(/\n$/, "");
  if (indentOf(quote) !== indentOf(evidence) && indentOf(replacement) !== indentOf(evidence)) {
    // The model dropped the indentation. It can be restored for one line only.
    if (replacement.includes("\n")) return;
    replacement = indentOf(evidence) + replacement.trimStart();
  }
  return replacement.trimEnd() === evidence.trimEnd() ? undefined : replacement;
}
