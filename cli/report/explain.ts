import { paragraphs } from "@riffle/engine/text/lines";
import type { Colors } from "../output/print.ts";
import { printableLine } from "../output/printable.ts";
import { renderText } from "../output/text.ts";
import { overviewOf, type Section, sectionsOf } from "./data/detail.ts";
import { fateName } from "./data/fates.ts";
import type { FatedReview } from "./data/read-report.ts";
import { changeName } from "./data/stored.ts";

const MAX_OTHER_RUNS = 10;

function sectionText({ title, entries }: Section, colors: Colors): string {
  const width = Math.max(...entries.map(({ tag }) => tag.length));
  const lines = entries.flatMap(({ tag, subject, reason }) => [
    `  ${colors.cyan(tag.padStart(width))}  ${printableLine(subject)}`,
    ...(reason ? [`  ${" ".repeat(width)}  ${colors.dim(printableLine(reason))}`] : []),
  ]);
  return [colors.bold(title), ...lines].join("\n");
}

/** How the review came about, and then the review as `riffle review` prints it. */
export function renderExplanation(review: FatedReview, otherRuns: string[], colors: Colors): string {
  const { artifact, fates } = review;
  const more = otherRuns.length > MAX_OTHER_RUNS ? ` and ${otherRuns.length - MAX_OTHER_RUNS} more` : "";
  const overview = overviewOf(artifact);
  if (otherRuns.length > 0) overview.push(["Others", otherRuns.slice(0, MAX_OTHER_RUNS).join(", ") + more]);
  return paragraphs(
    [
      colors.bold(printableLine(`${changeName(review)} ${artifact.change.title}`)),
      ...overview.map(([label, text]) => `  ${label.padEnd(8)} ${printableLine(text)}`),
    ].join("\n"),
    ...sectionsOf(artifact, fates).map((section) => sectionText(section, colors)),
    `${colors.bold("The review")}\n${renderText(artifact, colors, ({ fingerprint, state }) => fateName(fates, fingerprint) ?? state)}`,
  );
}
