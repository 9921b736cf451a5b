import { formatSnippets, type Snippet } from "../context/snippet.ts";
import type { MaskedCode } from "../findings/code.ts";
import type { Known } from "../findings/match.ts";
import { fenced } from "../gateway/fence.ts";
import { fileTable } from "../plan/file-table.ts";
import { type Listing, pathsOf } from "../plan/listing.ts";
import type { Config } from "../policy/config.ts";
import type { Guidance } from "../policy/guidance.ts";
import { clip, paragraphs } from "../text/lines.ts";
import { SYSTEM } from "./instructions.ts";

/** What all calls of one review share. It comes first in each prompt, where providers can cache it. */
export interface Briefing {
  system: string;
  overview: string;
  guidance: Guidance;
  hasIntent: boolean;
}

export interface KnownFinding extends Known {
  /** It has a thread or a verdict already, so finding it again would add nothing. */
  reported: boolean;
}

const MAX_DESCRIPTION = 4000;
const MAX_COMMIT_MESSAGES = 1000;

function section(heading: string, entries: readonly { name?: string; id?: string; text: string }[]): string {
  return entries.length > 0
    ? `# ${heading}\n${entries.map(({ name, id, text }) => `## ${name ?? id}\n${text}`).join("\n")}`
    : "";
}

/** The team's policy comes from the trusted branch, so it stands with the instructions. The change's text is fenced. */
export function brief(
  { change }: MaskedCode,
  { review }: Config,
  guidance: Guidance,
  intent: string | undefined,
  mask: (text: string) => string,
): Briefing {
  const commits = change.commitMessages.filter((message) => message.trim() !== change.title).join("\n");
  const account = paragraphs(
    mask(change.title),
    clip(mask(change.description), MAX_DESCRIPTION),
    commits && `Commits:\n${clip(mask(commits), MAX_COMMIT_MESSAGES)}`,
  );
  return {
    system: paragraphs(
      SYSTEM,
      review.language !== "en" && `Write all prose in this language: ${review.language}.`,
      review.additionalInstructions.join("\n"),
      section("Team rules", guidance.rules),
      section("House rules, which add to the review and never replace it", guidance.houseRules),
      section("Skills", guidance.skills),
      section("The team's earlier decisions", guidance.memory),
    ),
    overview: paragraphs(
      fenced("The change", account),
      fenced("The author's Intent Document", intent ?? ""),
      fenced("Every changed file", fileTable(change.files)),
    ),
    guidance,
    hasIntent: intent !== undefined,
  };
}

export function snippetsFor(listings: readonly Listing[], snippets: readonly Snippet[]): Snippet[] {
  const paths = new Set(pathsOf(listings));
  return snippets.filter(({ serves }) => serves.length === 0 || serves.some((path) => paths.has(path)));
}

export function knownIn(
  listings: readonly Listing[],
  known: readonly KnownFinding[],
): Map<string, KnownFinding> {
  const paths = new Set(pathsOf(listings));
  const inView = known.filter(({ place }) => place && paths.has(place.path));
  return new Map(inView.map((finding, index) => [`K${index + 1}`, finding]));
}

/** The part of a prompt that a chunk's calls have in common. */
export function showChunk(
  briefing: Briefing,
  listings: readonly Listing[],
  snippets: readonly Snippet[],
  known: readonly KnownFinding[],
): string {
  const knownRows = [...knownIn(listings, known)].map(
    ([id, { place, title, reported }]) =>
      `${id} ${place?.path}:${place?.line} ${title} (${reported ? "already reported: do not repeat it" : "report it if it is there"})`,
  );
  return paragraphs(
    briefing.overview,
    fenced("Code to review", listings.map(({ text }) => text).join("\n\n")),
    fenced("Related code", formatSnippets(snippetsFor(listings, snippets))),
    fenced("Known findings", knownRows.join("\n")),
  );
}
