import { phrase } from "../render/neutralize.ts";
import { paragraphs } from "../text/lines.ts";
import type { Proposal } from "./propose.ts";

const MAX_RULE_LENGTH = 600;

/** Comments reach no model, so the citations cost a review nothing. */
export function renderRuleFile(rules: readonly Proposal[]): string {
  const sections = rules.map(({ text, applyTo, threads }) => {
    const globs = JSON.stringify(applyTo).replaceAll(">", "\\u003e");
    const cited = threads.map(({ url }) => `  ${url.replace(/[\s>]/g, encodeURIComponent)}\n`).join("");
    return paragraphs(`<!-- applyTo: ${globs} -->`, phrase(text, MAX_RULE_LENGTH), `<!-- From:\n${cited}-->`);
  });
  const note =
    "<!-- A model proposed these in riffle learn. Check each against its threads before you commit. -->";
  return `${paragraphs(note, ...sections)}\n`;
}
