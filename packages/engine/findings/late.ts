import { isAtLeast } from "../artifact/finding.ts";
import { edits } from "../change/anchor.ts";
import { diffLines } from "../change/hunks.ts";
import type { Repository } from "../ports/repository.ts";
import { decodeText, splitLines } from "../text/lines.ts";
import { MODEL_SOURCE } from "./candidate.ts";
import type { MaskedCode } from "./code.ts";
import type { Identified } from "./identify.ts";

/** Marks a model's fresh P3 and P4 remarks about lines that the file's last review had before it. */
export async function markLate(
  findings: readonly Identified[],
  lastReviewedAt: (path: string) => string | undefined,
  code: MaskedCode,
  repository: Repository,
): Promise<Identified[]> {
  return Promise.all(
    findings.map(async (finding) => {
      const { path } = finding;
      const commit = lastReviewedAt(path);
      if (
        !commit ||
        !finding.fresh ||
        finding.source !== MODEL_SOURCE ||
        isAtLeast(finding.severity, "major")
      )
        return finding;
      const bytes = (await repository.read(commit, [path])).get(path);
      if (!bytes) return finding;
      const then = splitLines(decodeText(bytes));
      if (finding.side === "new")
        return { ...finding, late: !edits(diffLines(then, code.unmaskedLines(path)), finding) };
      return { ...finding, late: edits(diffLines(code.unmaskedLines(path, "old"), then), finding) };
    }),
  );
}
