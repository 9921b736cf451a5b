import { fileType } from "../change/file-type.ts";
import type { Mask } from "../redaction/redactor.ts";
import { countTokens } from "../text/tokens.ts";
import type { ContextSettings, Scored, Section } from "./candidate.ts";
import { type Cost, Selection, type Shown, withSnippets } from "./selection.ts";
import { formatSnippets, type Snippet } from "./snippet.ts";

const MODE_TOKENS = { tiny: 1024, medium: 4000, large: 16_000 };
const MAX_OMITTED = 10;
/** After this many misses in a row, what room is left is too small to look further for a use. */
const MAX_MISSES = 25;

interface FitRequest {
  ranked: Scored[];
  changed: Set<string>;
  shown: Shown;
  settings: ContextSettings;
  share: number;
  mask: Mask;
}

export const tokenBudget = ({ budget, reviewMode }: ContextSettings) =>
  budget.maxTokens ?? MODE_TOKENS[reviewMode];

function sectionOf(path: string, changed: Set<string>): Section {
  if (changed.has(path)) return "fullFile";
  const type = fileType(path);
  return type === "test" ? "tests" : type === "config" ? "config" : "usages";
}

/** Takes candidates in order while every cap holds. */
export function fit({ ranked, changed, shown, settings, share, mask }: FitRequest): {
  snippets: Snippet[];
  omitted: Snippet[];
} {
  const maxTokens = tokenBudget(settings);
  const { maxChars = Infinity, perSectionCaps } = settings.budget;
  const left: Cost = { tokens: maxTokens * share, chars: maxChars * share };
  const sectionChars = new Map<Section, number>();
  const selection = new Selection(shown, mask);
  const refused: Scored[] = [];
  let misses = 0;

  for (const pick of ranked) {
    if (pick.lengthens && selection.missing(pick.lengthens).length > 0) continue;
    const section = sectionOf(pick.source.path, changed);
    const spent = sectionChars.get(section) ?? 0;
    const taken =
      misses < MAX_MISSES &&
      selection.offer(pick, ({ tokens, chars }) => {
        const fits = tokens <= left.tokens && chars <= left.chars;
        if (tokens > 0) misses = fits ? 0 : misses + 1;
        if (!fits || (chars > 0 && spent + chars > (perSectionCaps[section] ?? Infinity) * share))
          return false;
        left.tokens -= tokens;
        left.chars -= chars;
        sectionChars.set(section, spent + chars);
        return true;
      });
    if (!taken && !pick.lengthens) refused.push(pick);
  }

  // Tokens can merge across two snippets, so the sum of the parts is checked against the whole.
  const { snippets } = selection;
  while (countTokens(formatSnippets(snippets)) > maxTokens * share && snippets.length > 0) snippets.pop();

  const leftOut = new Selection(withSnippets(shown, snippets), mask);
  for (const pick of refused.filter((item) => selection.missing(item).length > 0).slice(0, MAX_OMITTED)) {
    leftOut.offer(pick, () => true);
  }
  return { snippets, omitted: leftOut.snippets };
}
