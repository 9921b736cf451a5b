import type { Finding } from "../artifact/finding.ts";
import { hasMask } from "../redaction/secrets.ts";
import { paragraphs } from "../text/lines.ts";
import { code, fence, phrase, prose, UNPRINTABLE } from "./neutralize.ts";
import { location } from "./wording.ts";

/** The info string of a committable suggestion that replaces so many lines, ending at the anchor. */
export type SuggestionSyntax = (lines: number) => string;

/** GitLab replaces at most 100 lines above the anchor. */
const MAX_SUGGESTED_LINES = 100;
const MAX_SUGGESTED_LENGTH = 5000;

/** The comment that starts a thread. */
export function renderThread(finding: Finding, syntax: SuggestionSyntax): string {
  const replacement = committable(finding);
  return paragraphs(
    `**${finding.priority}** · ${phrase(finding.title)}`,
    ...reasoning(finding),
    replacement !== undefined && fence(replacement, syntax(finding.endLine - finding.line + 1)),
    footnote(finding),
  );
}

/** A finding in full, away from its code. */
export function renderFinding(finding: Finding): string {
  return paragraphs(
    `**${finding.priority}** · ${phrase(finding.title)} · ${location(finding)}`,
    ...reasoning(finding),
    footnote(finding),
  );
}

/** For formats that show no Markdown. */
export function plainFinding({ title, explanation, impact, suggestion }: Finding): string {
  return paragraphs(title, explanation, impact && `Impact: ${impact}`, suggestion && `Fix: ${suggestion}`);
}

/** The replacement, if one click on it would change exactly the lines that it was written for. */
export function committable({
  replacement,
  anchor,
  side,
  line,
  endLine,
  evidence,
}: Finding): string | undefined {
  if (replacement === undefined || side !== "new") return undefined;
  const text = replacement.replace(/\r\n/g, "\n").replace(/\n$/, "");
  const exact = anchor?.start.newLine === line && anchor.end.newLine === endLine;
  const small = endLine - line <= MAX_SUGGESTED_LINES && text.length <= MAX_SUGGESTED_LENGTH;
  // Older GitLab versions run a quick action even inside a fence.
  const harmless = !hasMask(text) && !/^\/\w/m.test(text) && text.search(UNPRINTABLE) < 0;
  return exact && small && harmless && text !== evidence ? text : undefined;
}

function reasoning({ explanation, impact, suggestion }: Finding): string[] {
  return [prose(explanation), labelled("Impact", prose(impact, 1000)), labelled("Fix", prose(suggestion))];
}

function labelled(label: string, text: string): string {
  const opensBlock = /^(```|[-*](\s|$)|\d+[.)](\s|$))/.test(text);
  return text && `**${label}:**${opensBlock ? "\n\n" : " "}${text}`;
}

function footnote({ category, rule, skill, fingerprint }: Finding): string {
  const parts = [category, rule && `rule: ${phrase(rule, 200)}`, skill && `skill: ${code(skill, 100)}`];
  return `<sub>${[...parts.filter(Boolean), code(fingerprint)].join(" · ")}</sub>`;
}
