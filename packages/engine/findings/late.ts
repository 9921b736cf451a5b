import { isAtLeast } from "../artifact/finding.ts";
import type { Repository } from "../ports/repository.ts";
import { decodeText } from "../text/lines.ts";
import { MODEL_SOURCE } from "./candidate.ts";
import type { MaskedCode } from "./code.ts";
import type { Identified } from "./identify.ts";
import { squeeze } from "./quote.ts";

/** Marks a model's fresh P3 and P4 remarks about lines that the file's last review had before it. */
export async function markLate(
  findings: readonly Identified[],
  lastReviewedAt: (path: string) => string | undefined,
  code: MaskedCode,
  repository: Repository,
): Promise<Identified[]> {
  return Promise.all(
    findings.map(async (finding) => {
      const { path, side, line, endLine } = finding;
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
      const quote = squeeze(
        code
          .unmaskedLines(path, side)
          .slice(line - 1, endLine)
          .join(""),
      );
      const stoodThen = squeeze(decodeText(bytes)).includes(quote);
      return { ...finding, late: side === "new" ? stoodThen : !stoodThen };
    }),
  );
}
