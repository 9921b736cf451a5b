import type { Artifact } from "../artifact/artifact.ts";
import { type Finding, type FindingIdentity, PRIORITY } from "../artifact/finding.ts";
import { isUnfinished } from "../artifact/rules.ts";
import { paragraphs } from "../text/lines.ts";
import { renderFinding } from "./finding.ts";
import { caveats, headline, type Override, riskWarnings } from "./headline.ts";
import { phrase } from "./neutralize.ts";
import { folded, footer, section, sections } from "./sections.ts";
import { count, fit, location } from "./wording.ts";

export interface SummaryOptions {
  /** The findings that have a thread, by fingerprint, each with its link if known. The others are shown in full. */
  threads: ReadonlyMap<string, string | undefined>;
  override?: Override | undefined;
  /** Markdown that says how to go on, shown if the review did not finish. */
  howToResume?: string;
  /** At least 30,000 characters, which the parts of a fixed size may take. */
  maxLength: number;
}

/** Headings, and the lines that count what was left out. */
const FRAME_LENGTH = 500;

export function renderSummary(
  artifact: Artifact,
  { threads, override, howToResume, maxLength }: SummaryOptions,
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
    earlier.length + suppressed.length > 0 && tally.length > 0 && `**Findings:** ${tally.join(" · ")}`,
  );
  const closing = paragraphs(...sections(artifact, maxLength / 30), footer(artifact));

  let room = maxLength - opening.length - closing.length - FRAME_LENGTH;
  const take = <Item>(items: Item[], share: number, render: (item: Item) => string) => {
    const lines = fit(items, room * share, render);
    room -= lines.join("\n\n").length;
    return lines;
  };
  const line = (finding: FindingIdentity) => {
    const url = threads.get(finding.fingerprint);
    const place = url ? `${location(finding)} · [thread](<${url}>)` : location(finding);
    return `- **${PRIORITY[finding.severity]}** ${phrase(finding.title)} · ${place}`;
  };
  const hasThread = ({ fingerprint }: Finding) => threads.has(fingerprint);
  const threaded = (state: Finding["state"]) => take(inState(state).filter(hasThread), 0.2, line);
  const loose = findings.filter((finding) => !hasThread(finding));
  const remarks = loose.filter(({ severity }) => severity === "info");
  const serious = loose.filter(({ severity }) => severity !== "info");

  return paragraphs(
    opening,
    section("New", threaded("new")),
    section("Back again", threaded("returned")),
    section("Still open", threaded("open")),
    section("Fixed", take(fixed, 0.15, line)),
    section(threads.size > 0 ? "Without a thread" : "Findings", take(serious, 0.9, renderFinding), "\n\n"),
    folded(count(remarks.length, "P4 remark"), take(remarks, 1, renderFinding), "\n\n"),
    closing,
  );
}
