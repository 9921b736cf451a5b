import type { Artifact } from "../artifact/artifact.ts";
import {
  type Finding,
  type FindingIdentity,
  isSerious,
  PRIORITY,
  type WaivedFinding,
} from "../artifact/finding.ts";
import { isUnfinished } from "../artifact/rules.ts";
import { count } from "../text/count.ts";
import { paragraphs } from "../text/lines.ts";
import { issueSections } from "./attachments.ts";
import { type ForgeSyntax, renderFinding } from "./finding.ts";
import { caveats, headline, type Override, riskWarnings } from "./headline.ts";
import { code, copyable, phrase } from "./neutralize.ts";
import { renderPrompt } from "./prompt.ts";
import { folded, footer, section, sections } from "./sections.ts";
import { renderWalkthrough } from "./walkthrough.ts";
import { fit, location } from "./wording.ts";

export interface SummaryOptions {
  /** The findings that have a thread, by fingerprint, each with its link if known. The others are shown in full. */
  threads: ReadonlyMap<string, string | undefined>;
  override?: Override | undefined;
  linkTo?: ForgeSyntax["linkTo"];
  /** Markdown that says how to go on, shown if the review did not finish. */
  howToResume?: string;
  /** Adds the prompt for a coding agent. */
  withPrompt?: boolean;
  /** At least 30,000 characters, which the parts of a fixed size may take. */
  maxLength: number;
}

/** Headings, and the lines that count what was left out. */
const FRAME_LENGTH = 1000;
/** Kept for the prompt however many findings are shown in full. */
const PROMPT_SHARE = 0.25;
/** The characters of a path that fit one line of a phone. */
const PHONE_PATH = 36;

export const WHO_MAY_WAIVE =
  "Under the gate, only a maintainer or a member other than the author can waive a blocking finding: by resolving its thread, or with `/riffle dismiss`.";

const WAIVED_HOW = {
  resolved: "resolved by",
  dismissed: "dismissed by",
  withdrawn: "withdrawn after an objection by",
  deleted: "its thread was deleted by",
  remembered: "dismissed in the team's memory by",
};

function waiverText({ waiver: { how, by }, fingerprint }: WaivedFinding): string {
  return `${WAIVED_HOW[how]} ${by ? code(by, 100) : "a member"} · ${code(fingerprint)}`;
}

export function renderSummary(
  artifact: Artifact,
  { threads, override, linkTo, howToResume, withPrompt, maxLength }: SummaryOptions,
): string {
  const { findings, earlier, status } = artifact;
  const fixed = earlier.filter(({ standing, outcome }) => standing === "open" && outcome === "fixed");
  const settled = earlier.filter(({ outcome }) => outcome === "settled");
  const suppressed = artifact.candidates.filter(({ outcome }) => outcome === "suppressed");
  const inState = (state: Finding["state"]) => findings.filter((finding) => finding.state === state);
  const tally = Object.entries({
    new: inState("new"),
    "back again": inState("returned"),
    "still open": inState("open"),
    fixed,
    "settled by a member": settled,
    suppressed,
  }).flatMap(([label, { length }]) => (length > 0 ? [`${length} ${label}`] : []));

  const opening = paragraphs(
    ...riskWarnings(artifact),
    `### Riffle: ${headline(artifact)}`,
    ...caveats(artifact, override),
    isUnfinished(status) && howToResume,
    phrase(artifact.summary, 800),
    artifact.focus && `**Focus:** ${phrase(artifact.focus)}`,
    earlier.length + suppressed.length > 0 && tally.length > 0 && `**Findings:** ${tally.join(" · ")}`,
  );
  const { open, folds } = sections(artifact, maxLength / 30);
  const closing = paragraphs(
    issueSections(artifact, maxLength / 30),
    ...open,
    renderWalkthrough(artifact.walkthrough, maxLength / 8, linkTo),
  );
  const smallPrint = paragraphs(...folds, footer(artifact));

  const free = maxLength - opening.length - closing.length - smallPrint.length - FRAME_LENGTH;
  let room = withPrompt ? free * (1 - PROMPT_SHARE) : free;
  const take = <Item>(items: Item[], share: number, render: (item: Item) => string) => {
    const lines = fit(items, room * share, render);
    room -= lines.join("\n\n").length;
    return lines;
  };
  const line = (finding: FindingIdentity) => {
    const url = threads.get(finding.fingerprint);
    const others =
      finding.otherPlaces.length > 0 ? ` and ${count(finding.otherPlaces.length, "other place")}` : "";
    const title = url ? `[${phrase(finding.title)}](<${url}>)` : phrase(finding.title);
    // The thread has the whole path.
    const path = url && finding.path.length > PHONE_PATH ? finding.path.replace(/.*\//, "…/") : finding.path;
    return `- **${PRIORITY[finding.severity]}** ${title} · ${location({ ...finding, path })}${others}`;
  };
  const hasThread = ({ fingerprint }: Finding) => threads.has(fingerprint);
  const threaded = (state: Finding["state"]) => take(inState(state).filter(hasThread), 0.2, line);
  const loose = findings.filter((finding) => !hasThread(finding));
  const remarks = loose.filter(({ severity }) => severity === "info");
  const serious = loose.filter(({ severity }) => severity !== "info");
  const inFull = (finding: Finding) => renderFinding(finding, linkTo);
  const waivedLine = (finding: WaivedFinding) => `${line(finding)} · ${waiverText(finding)}`;
  const overruled = findings.flatMap(({ waiver, ...finding }) => (waiver ? { ...finding, waiver } : []));

  const lists = paragraphs(
    section(
      "Waived",
      take(
        artifact.waived.filter(({ severity }) => isSerious(severity)),
        0.2,
        waivedLine,
      ),
    ),
    section("Waived, but still blocking", take(overruled, 0.2, waivedLine)),
    overruled.length > 0 && WHO_MAY_WAIVE,
    section("New", threaded("new")),
    section("Back again", threaded("returned")),
    section("Still open", threaded("open")),
    section("Fixed", take(fixed, 0.15, line)),
    section(threads.size > 0 ? "Without a thread" : "Findings", take(serious, 0.9, inFull), "\n\n"),
    folded(count(remarks.length, "P4 remark"), take(remarks, 1, inFull), "\n\n"),
  );
  const prompt =
    withPrompt && findings.length > 0 ? [copyable(renderPrompt(artifact, free - lists.length))] : [];
  return paragraphs(opening, lists, closing, folded("Prompt for a coding agent", prompt), smallPrint);
}
