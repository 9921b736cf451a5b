import type { PolicyProblem } from "../artifact/plan.ts";
import { documentOf, readDocument } from "./document.ts";
import { FormatVersion } from "./fields.ts";
import { MemoryEntry, MemoryFile, STATUSES, SuppressionContext } from "./memory.ts";
import { isRecord, validate } from "./validate.ts";

const RIVER_REVIEW = "river-review";

/** Its fingerprint hashes another model's prose, so only its rationale is of use. */
export function isRiverReviewSuppression(entry: MemoryEntry): boolean {
  return entry.type === "suppression" && entry.metadata.source === RIVER_REVIEW;
}

/** An entry with a bad value is left out whole: a suppression must not outlive a mistyped expiry. */
export function toEntry(written: unknown): MemoryEntry | undefined {
  const { value, problems } = validate(documentOf("", written), MemoryEntry);
  return problems.length === 0 ? value : undefined;
}

export function parseMemoryFile(
  file: string,
  text: string,
): { entries: MemoryEntry[]; problems: PolicyProblem[] } {
  const document = readDocument(file, text);
  const { value, problems } = validate(document, MemoryFile);
  const written = isRecord(document.value) ? document.value : {};
  if (!value || !FormatVersion.optional().safeParse(written.version).success)
    return { entries: [], problems };
  const entries = (Array.isArray(written.entries) ? written.entries : []).flatMap(
    (entry) => toEntry(entry) ?? [],
  );
  const suppressions = entries.filter(({ type }) => type === "suppression");
  if (file.startsWith(".river/") && suppressions.length > 0) {
    for (const entry of suppressions) entry.metadata.source = RIVER_REVIEW;
    const message =
      "River Review's fingerprints cannot match Riffle's, so the rationales of its suppressions are used as guidance";
    problems.push({ level: "warning", file, message });
  }
  for (const { id, context = {} } of suppressions.filter((entry) => !isRiverReviewSuppression(entry))) {
    const [fault] = validate(documentOf(file, context), SuppressionContext).problems;
    if (fault)
      problems.push({
        ...fault,
        level: "warning",
        message: `${fault.message}, so suppression ${id} hides nothing`,
      });
  }
  for (const { id } of entries.filter(({ status = "active" }) => !STATUSES.includes(status))) {
    const message = `the status of ${id} is none of ${STATUSES.join(", ")}, so it is not used`;
    problems.push({ level: "warning", file, message });
  }
  return { entries, problems: problems.slice(0, 20) };
}
