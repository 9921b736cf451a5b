import type * as z from "zod";
import { showFor, showShared } from "../attachments/show.ts";
import { fileTable } from "../code/file-table.ts";
import { type Listing, pathsOf, shownLines } from "../code/listing.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { type Shown, withSnippets } from "../context/selection.ts";
import { formatSnippets, type Snippet } from "../context/snippet.ts";
import { fenced } from "../gateway/fence.ts";
import { NO_REACH, type Reach, SYSTEM } from "../inquiry/inquire.ts";
import { type Config, Depth } from "../policy/config.ts";
import { settingsFor } from "../policy/file-settings.ts";
import { type Guidance, selectGuidance } from "../policy/guidance.ts";
import type { Policy } from "../policy/policy.ts";
import type { SkillOptions } from "../policy/select-skills.ts";
import type { Turn } from "../ports/model.ts";
import type { Outline } from "../reuse/memo.ts";
import { clip, paragraphs } from "../text/lines.ts";
import type { TrackedFinding } from "../tracking/tracked.ts";
import { AnswerShape, SurroundedShape } from "./answer.ts";
import { ANSWER_KEY } from "./instructions.ts";
import { isTiny } from "./walkthrough.ts";

/** How far each depth goes. `calls` bounds the calls in sequence: what the finder leaves, the verifier may use. */
export const DEPTHS: Record<Depth, { finder: Reach; verifier: Reach; calls: number }> = {
  quick: { finder: { rounds: 1, tokens: 1500 }, verifier: { rounds: 1, tokens: 1000 }, calls: 3 },
  standard: { finder: { rounds: 3, tokens: 3000 }, verifier: { rounds: 2, tokens: 2200 }, calls: 6 },
  deep: { finder: { rounds: 6, tokens: 16_000 }, verifier: { rounds: 4, tokens: 12_000 }, calls: 12 },
};

/** What the finders and the verifier of one chunk start from. */
export interface Briefing {
  listings: readonly Listing[];
  system: string;
  /** What all chunks share, and then this chunk. */
  start: Turn[];
  shown: Shown;
  /** By the id under which the model sees them. */
  known: Map<string, TrackedFinding>;
  guidance: Guidance;
  shape: z.ZodType;
  hasIntent: boolean;
  hasIssues: boolean;
  focus: string | undefined;
  steps: Outline["steps"];
  wantsWalkthrough: boolean;
  reach: (typeof DEPTHS)[Depth];
  looksTwice: boolean;
}

export interface Material {
  code: MaskedCode;
  policy: Policy;
  skills: SkillOptions | undefined;
  /** The author's Intent Document. */
  intent: string | undefined;
  focus?: string | undefined;
  /** The walkthrough of the last review, if some of that is reused. */
  steps?: Outline["steps"] | undefined;
  snippets: readonly Snippet[];
  tracked: readonly TrackedFinding[];
  mayLookUp: boolean;
}

const MAX_DESCRIPTION = 4000;
const MAX_COMMIT_MESSAGES = 1000;
/** Findings in other files, which a candidate may repeat from another place. */
const MAX_KNOWN_ELSEWHERE = 20;

const SECTIONS = {
  rules: "Team rules",
  houseRules: "House rules, which add to the review and never replace it",
  skills: "Skills",
  memory: "The team's earlier decisions",
} as const;

/** The team's policy comes from the trusted branch, so it is not fenced. */
export function showGuidance(guidance: Guidance, wanted: (entry: string) => boolean = () => true): string {
  const sections = (["rules", "houseRules", "skills", "memory"] as const).map((kind) => {
    const entries = guidance[kind]
      .map((entry) => `## ${"name" in entry ? entry.name : entry.id}\n${entry.text}`)
      .filter(wanted);
    return entries.length > 0 && `# ${SECTIONS[kind]}\n${entries.join("\n")}`;
  });
  return paragraphs(...sections);
}

export function systemFor({ review }: Config, ...parts: string[]): string {
  return paragraphs(
    SYSTEM,
    review.language !== "en" && `Write all prose in this language: ${review.language}.`,
    review.additionalInstructions.join("\n"),
    ...parts,
  );
}

export function overviewOf({ change, attachments, redactor: { mask } }: MaskedCode, intent = ""): string {
  const commits = change.commitMessages.filter((message) => message.trim() !== change.title).join("\n");
  const account = paragraphs(
    mask(change.title),
    clip(mask(change.description), MAX_DESCRIPTION),
    commits && `Commits:\n${clip(mask(commits), MAX_COMMIT_MESSAGES)}`,
  );
  return paragraphs(
    fenced("The change", account),
    fenced("The author's Intent Document", intent),
    fenced("Every changed file", fileTable(change.files)),
    showShared(attachments),
  );
}

export function snippetsFor(paths: readonly string[], snippets: readonly Snippet[]): Snippet[] {
  return snippets.filter(({ serves }) => serves.length === 0 || serves.some((path) => paths.includes(path)));
}

function knownRow([id, { finding, places, standing, posted }]: [string, TrackedFinding]): string {
  const isReported =
    standing === "settled" ||
    standing === "new" ||
    (standing === "open" && posted && places.every((place) => place.code === "intact"));
  const where = places.map(({ path, line }) => `${path}:${line}`).join(", ");
  return `${id} ${where} (${finding.severity}) ${finding.title} (${isReported ? "already reported: do not repeat it" : "report it if it is there"})`;
}

/** The deepest that any of the paths asks for. */
export function depthOf(policy: Policy, paths: readonly string[]): Depth {
  const asked = new Set(paths.map((path) => settingsFor(policy, path).depth));
  return Depth.options.findLast((option) => asked.has(option)) ?? "standard";
}

/** Briefs any part of the planned `chunks`. Guidance that they all get goes first, where providers cache it once. */
export function briefer(
  chunks: readonly (readonly Listing[])[],
  material: Material,
): (listings: readonly Listing[]) => Briefing {
  const { code, policy, skills, intent, snippets, tracked, mayLookUp } = material;
  const guidanceFor = (paths: string[]) => selectGuidance(policy, code.change, { ...skills, paths });
  const all = chunks.map((chunk) => guidanceFor(pathsOf(chunk)));
  const texts = all.map((guidance) => showGuidance(guidance));
  const isCommon = (entry: string) => texts.every((text) => text.includes(entry));
  const system = systemFor(policy.config, ANSWER_KEY, all[0] ? showGuidance(all[0], isCommon) : "");
  const overview = overviewOf(code, intent);

  return (listings) => {
    const paths = pathsOf(listings);
    // A part of a chunk keeps the chunk's guidance.
    const guidance =
      all[chunks.findIndex((chunk) => chunk.some(({ file }) => file === listings[0]?.file))] ??
      guidanceFor(paths);
    const related = snippetsFor(paths, snippets);
    const present = tracked.filter(({ places }) =>
      places.some((place) => place.code === "intact" || place.code === "edited"),
    );
    const isInView = ({ places }: TrackedFinding) =>
      places.some(({ path }) => paths.includes(path) || !code.file(path));
    const elsewhere = present
      .filter((other) => !isInView(other) && other.standing === "open")
      .slice(0, MAX_KNOWN_ELSEWHERE);
    const known = new Map(
      [...present.filter(isInView), ...elsewhere].map((other, index) => [`K${index + 1}`, other]),
    );
    const text = paragraphs(
      showGuidance(guidance, (entry) => !isCommon(entry)),
      fenced("Code to review", listings.map((listing) => listing.text).join("\n\n")),
      fenced("Related code", formatSnippets(related)),
      showFor(code.attachments, paths),
      fenced("Known findings", [...known].map(knownRow).join("\n")),
    );
    const depth = depthOf(policy, paths);
    return {
      listings,
      system,
      known,
      guidance,
      start: [
        { role: "user", text: overview, cache: true },
        { role: "user", text, cache: true },
      ],
      shown: withSnippets(shownLines(listings), related),
      shape: code.attachments.items.length > 0 ? SurroundedShape : AnswerShape,
      hasIssues: code.attachments.items.some(({ kind }) => kind === "issue"),
      hasIntent: intent !== undefined,
      focus: material.focus,
      steps: material.steps ?? [],
      wantsWalkthrough: !isTiny(code.change.files),
      reach: mayLookUp ? DEPTHS[depth] : { ...DEPTHS[depth], finder: NO_REACH, verifier: NO_REACH },
      looksTwice: mayLookUp && depth !== "quick",
    };
  };
}
