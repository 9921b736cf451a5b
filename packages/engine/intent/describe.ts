import type { HunkPlace, IntentDocument } from "./document.ts";

/** Plain text. What a reviewer needs most comes first, since the end may be cut. */
export function describeIntent(document: IntentDocument): string {
  const sections: [string, string[]][] = [
    ["Problem", [document.problem]],
    ["Assumptions", document.assumptions],
    ["Not verified", document.unverified],
    ["Verified", document.verified],
    ["Open questions", document.openQuestions],
    ["Approach", [document.approach]],
    ["Tried", document.trials.map(({ tried, outcome }) => `${tried}\n${outcome}`)],
    ["Tour", document.tour.map(({ hunks, explanation }) => `${hunks.map(place).join(", ")}\n${explanation}`)],
    ["Interview", document.interview.map(({ question, answer }) => `Q: ${question}\nA: ${answer}`)],
  ];
  return sections
    .filter(([, items]) => items.length > 0)
    .map(([title, items]) => [title, ...items.map((item) => `- ${item.replaceAll("\n", "\n  ")}`)].join("\n"))
    .join("\n\n");
}

function place({ path, startLine, endLine }: HunkPlace): string {
  return startLine > 0 ? `${path}:${startLine}-${endLine}` : path;
}
