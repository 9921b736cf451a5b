import type { Nodes } from "mdast";
import type { ChangedFile } from "../../change/change.ts";
import { fileType } from "../../change/file-type.ts";
import { linesOf } from "../../change/hunks.ts";
import { countUpTo } from "../../context/structure/offsets.ts";
import { parseSource } from "../../context/structure/source.ts";
import type { LineRange } from "../../text/lines.ts";
import type { Check, CheckFinding } from "./check.ts";

const MARKER = /^(?:<{7,}|>{7,})(?= \S)/;

/** The first line of each added conflict, and each closing marker that was left alone. */
function conflictsIn({ hunks }: ChangedFile): number[] {
  const markers = linesOf(hunks, "added").flatMap(({ text, newLine }) => {
    const [run] = MARKER.exec(text) ?? [];
    return run ? [{ line: newLine, size: run.length, opens: run.startsWith("<") }] : [];
  });
  return markers
    .filter(({ size, opens }, index) => {
      // Git writes longer markers for a renamed file and under `conflict-marker-size`. Alone, one is a banner.
      if (size > 7) return opens && markers[index + 1]?.size === size && !markers[index + 1]?.opens;
      return opens || !markers[index - 1]?.opens;
    })
    .map(({ line }) => line);
}

/** The closed code fences of a document, or the strings and comments of code. */
async function quotations({ path, newLines }: ChangedFile): Promise<LineRange[]> {
  const text = newLines.map((line) => (MARKER.test(line) || /^={7,}$/.test(line) ? " " : line)).join("\n");
  if (/\.(mdx?|markdown)$/i.test(path)) {
    const { fromMarkdown } = await import("mdast-util-from-markdown");
    const fences = (node: Nodes): LineRange[] => {
      if ("children" in node) return node.children.flatMap(fences);
      const [startLine, endLine] = [node.position?.start.line ?? 0, node.position?.end.line ?? 0];
      const closed = node.type === "code" && /^[\s>]*(```+|~~~+)\s*$/.test(newLines[endLine - 1] ?? "");
      return closed ? [{ startLine, endLine }] : [];
    };
    return fences(fromMarkdown(text));
  }
  const { prose, lineOffsets } = await parseSource(path, text);
  const lineAt = (index: number) => countUpTo(lineOffsets, prose[index] ?? 0);
  return prose.flatMap((_, index) =>
    index % 2 ? [] : { startLine: lineAt(index), endLine: lineAt(index + 1) },
  );
}

/**
 * Tests and documents about merging quote markers on purpose. But markers that turn up inside an old
 * docstring or code sample, in a file that had none, come from a merge.
 */
async function unresolvedLines(file: ChangedFile): Promise<number[]> {
  const lines = conflictsIn(file);
  if (lines.length === 0) return lines;
  const added = new Set(linesOf(file.hunks, "added").map(({ newLine }) => newLine));
  const quotesMarkers = fileType(file.path) === "test" || file.oldLines.some((text) => MARKER.test(text));
  const deliberate = (await quotations(file)).filter(
    ({ startLine }) => quotesMarkers || added.has(startLine),
  );
  return lines.filter(
    (line) => !deliberate.some(({ startLine, endLine }) => startLine < line && line <= endLine),
  );
}

export const conflictMarkers: Check = {
  name: "conflict-markers",
  reads: "change",
  async run({ files }) {
    const findings: CheckFinding[] = [];
    for (const file of files) {
      for (const line of await unresolvedLines(file)) {
        findings.push({
          path: file.path,
          side: "new",
          line,
          endLine: line,
          severity: "critical",
          category: "build",
          title: "A merge conflict is left unresolved",
          explanation: "Git's conflict markers were committed with the file.",
          impact: "The file does not parse, or ships the markers as content.",
          suggestion: "Keep the right side of the conflict and delete the marker lines.",
        });
      }
    }
    return findings;
  },
};
