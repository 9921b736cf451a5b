import type { Finding, Place } from "../artifact/finding.ts";
import { hasMask } from "../redaction/secrets.ts";
import { paragraphs } from "../text/lines.ts";
import { raisedNote } from "./attachments.ts";
import { code, fence, phrase, prose, UNPRINTABLE } from "./neutralize.ts";
import { location } from "./wording.ts";

/** What a comment needs to know of its forge. */
export interface ForgeSyntax {
  /** The info string of a committable suggestion that replaces so many lines, ending at the anchor. */
  suggestionFence?: ((lines: number) => string) | undefined;
  /** The address of lines at the reviewed commit. */
  linkTo?: ((place: Place) => string) | undefined;
}

/** GitLab replaces at most 100 lines above the anchor. */
const MAX_SUGGESTED_LINES = 100;
const MAX_SUGGESTED_LENGTH = 5000;

const MAX_PLACES = 30;

/** The comment that starts a thread. */
export function renderThread(finding: Finding, { suggestionFence, linkTo }: ForgeSyntax): string {
  const replacement = committable(finding);
  return paragraphs(
    `**${finding.priority}** · ${phrase(finding.title)}${suggestionFence ? "" : ` · ${location(finding)}`}`,
    !suggestionFence && raisedNote(finding),
    ...reasoning(finding, linkTo),
    replacement !== undefined &&
      suggestionFence &&
      fence(replacement, suggestionFence(finding.endLine - finding.line + 1)),
    footnote(finding),
  );
}

/** A finding in full, away from its code. */
export function renderFinding(finding: Finding, linkTo?: ForgeSyntax["linkTo"]): string {
  return renderThread(finding, { linkTo });
}

/** For formats that show no Markdown. */
export function plainFinding({
  title,
  explanation,
  impact,
  suggestion,
  otherPlaces,
  proof,
}: Finding): string {
  const listed = (label: string, places: Place[]) =>
    places.length > 0 && `${label}: ${places.map(({ path, line }) => `${path}:${line}`).join(", ")}`;
  return paragraphs(
    title,
    explanation,
    listed("Also at", otherPlaces),
    listed("See", proof),
    impact && `Impact: ${impact}`,
    suggestion && `Fix: ${suggestion}`,
  );
}

/** Reports point into the head commit, so removed code is placed where it used to be. */
export function headLines({ side, line, endLine, anchor }: Finding): { startLine: number; endLine: number } {
  if (side === "new") return { startLine: line, endLine };
  const at = Math.max(anchor?.start.newLine ?? 1, 1);
  return { startLine: at, endLine: at };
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

function reasoning(finding: Finding, linkTo: ForgeSyntax["linkTo"]): string[] {
  const { title, explanation, impact, suggestion, otherPlaces, proof } = finding;
  const linked = (place: Place) =>
    linkTo && place.side === "new" ? `[${location(place)}](<${linkTo(place)}>)` : location(place);
  const others = otherPlaces
    .slice(0, MAX_PLACES)
    .map((place) => `- ${linked(place)}${place.title === title ? "" : `: ${phrase(place.title)}`}`);
  if (otherPlaces.length > MAX_PLACES) others.push(`- and ${otherPlaces.length - MAX_PLACES} more`);
  return [
    prose(explanation),
    labelled("Also at", others.join("\n")),
    labelled("See", proof.map(linked).join(", ")),
    labelled("Impact", prose(impact, 1000)),
    labelled("Fix", prose(suggestion)),
  ];
}

function labelled(label: string, text: string): string {
  const opensBlock = /^(```|[-*](\s|$)|\d+[.)](\s|$))/.test(text);
  return text && `**${label}:**${opensBlock ? "\n\n" : " "}${text}`;
}

function footnote({ category, rule, skill, fingerprint }: Finding): string {
  const parts = [category, rule && `rule: ${phrase(rule, 200)}`, skill && `skill: ${code(skill, 100)}`];
  return `<sub>${[...parts.filter(Boolean), code(fingerprint)].join(" · ")}</sub>`;
}
