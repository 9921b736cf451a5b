import type { ChangedFile } from "../../change/change.ts";
import { linesOf } from "../../change/hunks.ts";
import type { Mask } from "../../redaction/redactor.ts";
import { type LineRange, mergeRanges, splitLines } from "../../text/lines.ts";
import type { Source } from "../structure/source.ts";
import type { Sources } from "../structure/sources.ts";
import { type ChangedSymbol, changedSymbols } from "./symbols.ts";

/** One changed file, as every kind of search needs it. */
export interface Edit {
  file: ChangedFile;
  /** The new side. */
  source: Source;
  added: LineRange[];
  symbols: ChangedSymbol[];
  /** Masked, since words taken from these lines end up in reasons. */
  changedLines: { text: string; removed: boolean; line: number }[];
}

export async function editOf(sources: Sources, file: ChangedFile, mask: Mask): Promise<Edit> {
  const source = await sources.newSide(file);
  const added = linesOf(file.hunks, "added").map(({ newLine }) => newLine);
  const removed = linesOf(file.hunks, "removed").map(({ oldLine }) => oldLine);
  const masked = (side: string[], numbers: number[], isRemoved: boolean) => {
    const lines = numbers.length > 0 ? splitLines(mask(side.join("\n"), file.path)) : [];
    return numbers.map((line) => ({ text: (lines[line - 1] ?? "").slice(0, 500), removed: isRemoved, line }));
  };
  return {
    file,
    source,
    added: mergeRanges(added.map((line) => ({ startLine: line, endLine: line }))),
    symbols: await changedSymbols(sources, file, source),
    changedLines: [...masked(file.newLines, added, false), ...masked(file.oldLines, removed, true)],
  };
}
