import type { Mask } from "../redaction/redactor.ts";
import { clip, type LineRange, mergeRanges, overlaps, splitLines, subtractRanges } from "../text/lines.ts";
import { memoized } from "../text/memoized.ts";
import { countTokens } from "../text/tokens.ts";
import type { Scored } from "./candidate.ts";
import { formatPath, formatSnippet, type Snippet } from "./snippet.ts";

export type Shown = ReadonlyMap<string, readonly LineRange[]>;

export function withSnippets(shown: Shown, snippets: readonly Snippet[]): Shown {
  const all = new Map(shown);
  for (const snippet of snippets) all.set(snippet.path, [...(all.get(snippet.path) ?? []), snippet]);
  return all;
}

export interface Cost {
  tokens: number;
  chars: number;
}

const MAX_LINE_CHARS = 500;
const MAX_REASONS = 3;

/** The lines chosen so far, merged into snippets, and what they cost as `formatSnippets` writes them. */
export class Selection {
  readonly #files = new Map<string, { picks: Scored[]; snippets: Snippet[] }>();
  readonly #shown: Shown;
  readonly #tokensOf = memoized(countTokens);
  /** Whole files are masked before they are cut, so a secret of several lines is never half seen. */
  readonly maskedLines: (file: { path: string; text: string }) => string[];

  constructor(shown: Shown, mask: Mask) {
    this.#shown = shown;
    const linesOf = memoized((path: string) => memoized((text: string) => splitLines(mask(text, path))));
    this.maskedLines = ({ path, text }) => linesOf(path)(text);
  }

  /** A file's first snippet also pays for the file's heading. */
  get snippets(): Snippet[] {
    return [...this.#files].flatMap(([path, { snippets }]) =>
      snippets.map((snippet, at) =>
        at > 0 ? snippet : { ...snippet, tokens: snippet.tokens + this.#tokensOf(formatPath(path)) },
      ),
    );
  }

  /** The parts of a range that are neither in the prompt nor chosen. */
  missing({ source, startLine, endLine }: Pick<Scored, "source" | keyof LineRange>): LineRange[] {
    const held = [...(this.#shown.get(source.path) ?? []), ...(this.#files.get(source.path)?.snippets ?? [])];
    return subtractRanges({ startLine, endLine }, held);
  }

  /** Takes the pick if `accept` agrees to what it adds to the cost. */
  offer(pick: Scored, accept: (added: Cost) => boolean): boolean {
    const { path } = pick.source;
    const before = this.#files.get(path) ?? { picks: [], snippets: [] };
    const picks = [...before.picks, pick];
    const snippets = this.#snippetsOf(pick, picks);
    const [old, now] = [this.#costOf(before.snippets), this.#costOf(snippets)];
    if (!accept({ tokens: now.tokens - old.tokens, chars: now.chars - old.chars })) return false;
    this.#files.set(path, { picks, snippets });
    return true;
  }

  #snippetsOf({ source }: Scored, picks: Scored[]): Snippet[] {
    const lines = this.maskedLines(source);
    const shown = this.#shown.get(source.path) ?? [];
    // A gap of one line costs less to send than a second heading.
    return mergeRanges(picks, 1)
      .flatMap((range) => subtractRanges(range, shown))
      .flatMap((range) => {
        const own = picks.filter((pick) => overlaps(pick, range));
        const text = lines
          .slice(range.startLine - 1, range.endLine)
          .map((line) => clip(line, MAX_LINE_CHARS))
          .join("\n");
        if (own.length === 0 || text.trim() === "") return [];
        const goesOn = own.some(({ continuesTo = 0 }) => continuesTo > range.endLine);
        const snippet = {
          path: source.path,
          ...range,
          reason: [...new Set(own.map(({ reason }) => reason))].slice(0, MAX_REASONS).join(", "),
          score: Number(Math.max(...own.map(({ score }) => score)).toFixed(3)),
          cut: goesOn && !shown.some(({ startLine }) => startLine === range.endLine + 1),
          text,
          serves: [...new Set(own.flatMap(({ serves }) => serves))],
        };
        return [{ ...snippet, tokens: this.#tokensOf(formatSnippet(snippet)) }];
      });
  }

  #costOf(snippets: Snippet[]): Cost {
    const heading = snippets[0] ? formatPath(snippets[0].path) : "";
    return {
      tokens: snippets.reduce((sum, { tokens }) => sum + tokens, this.#tokensOf(heading)),
      chars: snippets.reduce((sum, snippet) => sum + formatSnippet(snippet).length, heading.length),
    };
  }
}
