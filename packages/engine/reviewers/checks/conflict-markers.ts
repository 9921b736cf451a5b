import { linesOf } from "../../change/hunks.ts";
import type { Check } from "./check.ts";

const OPENING = /^<{7} \S/;
const CLOSING = /^>{7} \S/;

/** Documents and tests about merging show markers on purpose, inside a code fence or a multi-line string. */
function isQuoted(lines: readonly string[], line: number, path: string): boolean {
  const delimiter = /\.(mdx?|markdown)$/i.test(path) ? /^\s*```/gm : /`|"""/g;
  return (lines.slice(0, line).join("\n").match(delimiter)?.length ?? 0) % 2 === 1;
}

export const conflictMarkers: Check = {
  name: "conflict-markers",
  reads: "change",
  run: ({ files }) =>
    files.flatMap(({ path, hunks, newLines }) => {
      const markers = linesOf(hunks, "added").filter(({ text }) => OPENING.test(text) || CLOSING.test(text));
      return markers
        .filter(({ text }, index) => OPENING.test(text) || !OPENING.test(markers[index - 1]?.text ?? ""))
        .filter(({ newLine }) => !isQuoted(newLines, newLine, path))
        .map(({ newLine }) => ({
          path,
          side: "new",
          line: newLine,
          endLine: newLine,
          severity: "critical",
          category: "build",
          title: "A merge conflict is left unresolved",
          explanation: "Git's conflict markers were committed with the file.",
          impact: "The file does not parse, or ships the markers as content.",
          suggestion: "Keep the right side of the conflict and delete the marker lines.",
        }));
    }),
};
