import type { LineRange } from "../../text/lines.ts";
import type { Snapshot } from "../index/snapshot.ts";
import { linesAround } from "../structure/boundaries.ts";
import { blockAround } from "../structure/indentation.ts";
import { IDENTIFIER, lineAt, wordOffsets } from "../structure/references.ts";
import type { Source } from "../structure/source.ts";
import type { Edit } from "./edit.ts";

/** Words and how much finding each one says: the rarer in the repository, the more. */
export type Keywords = Map<string, number>;

const MAX_KEYWORDS = 30;
const MAX_LINES = 400;

export function weighWords(snapshot: Snapshot, words: Iterable<string>, leastFiles = 2): Keywords {
  const files = snapshot.paths.length;
  const common = Math.min(200, Math.max(8, files / 10));
  const counted = [...new Set(words)]
    .filter((word) => word.length > 2)
    .map((word) => ({ word, count: snapshot.countWith(word) }))
    .filter(({ count }) => count >= leastFiles && count <= common)
    .sort((a, b) => a.count - b.count);
  return new Map(
    counted.slice(0, MAX_KEYWORDS).map(({ word, count }) => [word, Math.log(1 + files / count)]),
  );
}

/** The words of the changed lines, without those of comments. */
export function changedWords({ changedLines }: Edit): string[] {
  return changedLines
    .slice(0, MAX_LINES)
    .flatMap(({ text }) => (/^\s*(?:\/[/*]|\*|# )/.test(text) ? [] : (text.match(IDENTIFIER) ?? [])));
}

export interface Passage extends LineRange {
  /** The keywords in it, rarest first. */
  words: string[];
  /** Their part of all the keywords' weight. */
  share: number;
}

/** The stretch of a file that holds the most keywords, widened to whole blocks. */
export function bestPassage(source: Source, keywords: Keywords, length: number): Passage | undefined {
  const hits = [...keywords.keys()]
    .flatMap((word) =>
      wordOffsets(source.text, word)
        .slice(0, 20)
        .map((at) => ({ word, line: lineAt(source, at) })),
    )
    .filter(
      ({ line }) =>
        !/^\s*(?:import|from|use|using|package|namespace)\b|^\s*\w+,$/.test(source.lines[line - 1] ?? ""),
    )
    .sort((a, b) => a.line - b.line);
  const weightOf = (words: Iterable<string>) =>
    [...words].reduce((sum, word) => sum + (keywords.get(word) ?? 0), 0);
  const stretches = hits.map(({ line }, at) => {
    const inside = hits.slice(at, at + 40).filter((hit) => hit.line < line + length);
    const words = new Set(inside.map(({ word }) => word));
    return { first: line, last: inside.at(-1)?.line ?? line, words, weight: weightOf(words) };
  });
  const best = stretches.sort((a, b) => b.weight - a.weight)[0];
  if (!best) return undefined;
  const blockAt = (line: number) => blockAround(source.lines, line, length) ?? linesAround(source, line, 2);
  return {
    startLine: blockAt(best.first).startLine,
    endLine: blockAt(best.last).endLine,
    words: [...keywords.keys()].filter((word) => best.words.has(word)),
    share: best.weight / weightOf(keywords.keys()),
  };
}
