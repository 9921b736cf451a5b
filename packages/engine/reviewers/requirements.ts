import * as z from "zod";
import type { Artifact, CandidateRecord } from "../artifact/artifact.ts";
import { Requirement } from "../artifact/attachments.ts";
import { placesOf } from "../artifact/finding.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { squeeze } from "../code/quote.ts";
import { LineNumber, Words, wordAmong } from "../inquiry/fields.ts";
import { clip } from "../text/lines.ts";
import { SAME_TITLE, similarity } from "../text/similarity.ts";
import { fileMeant } from "./ground.ts";

export const REQUIREMENTS_SHAPE = `"requirements":[{"quote":"the few words of a linked issue that state it, copied exactly","state":"met"|"missing"|"unknown","path":"the changed file that meets it or falls short; null if the change leaves it for later","line"}] (each requirement on the code once; unknown if what you see does not tell)`;

const Said = z.object({ quote: Words, state: Words, path: Words, line: LineNumber });
const MAX_REQUIREMENTS = 30;

const issuesOf = ({ attachments }: MaskedCode) => attachments.items.filter(({ kind }) => kind === "issue");

/** Chunks and turns quote one requirement at different lengths. */
function isSame(a: Requirement, b: Requirement): boolean {
  const [x, y] = [squeeze(a.text), squeeze(b.text)];
  return (
    a.issue === b.issue && (x.includes(y) || y.includes(x) || similarity(a.text, b.text) > SAME_TITLE + 0.2)
  );
}

/** One chunk's rulings, the later over the earlier. A shortfall that the verifier refuted is no longer known. */
export function readRequirements(
  entries: readonly unknown[],
  records: readonly CandidateRecord[],
  code: MaskedCode,
): Requirement[] {
  const all = entries.flatMap((entry): Requirement[] => {
    const { quote, line, ...said } = Said.safeParse(entry).data ?? Said.parse({ quote: entry });
    const closeness = ({ text }: { text: string }) =>
      squeeze(text).includes(squeeze(quote)) ? 2 : similarity(text, quote);
    const [issue] = issuesOf(code).sort((a, b) => closeness(b) - closeness(a));
    if (!issue || !quote.trim()) return [];
    const path = said.path ? fileMeant(code, said.path) : undefined;
    const isRefuted = records.some(
      (record) =>
        record.outcome === "dropped" &&
        record.path === path &&
        Math.abs((record.line ?? 0) - (line ?? 0)) <= 3,
    );
    const state = wordAmong(Requirement.shape.state.options, said.state) ?? "unknown";
    return [
      {
        issue: issue.name,
        text: clip(quote.trim(), 300),
        path,
        state: state === "missing" && isRefuted ? "unknown" : state,
      },
    ];
  });
  return all.filter((one, at) => !all.slice(at + 1).some((later) => isSame(one, later)));
}

/**
 * What all chunks, reused ones too, say of each requirement. Code falls short only while a finding stands on it,
 * and that outweighs another file's doing its part.
 */
export function mergeRequirements(
  all: readonly Requirement[],
  { findings, waived }: Pick<Artifact, "findings" | "waived">,
  code: MaskedCode,
): Requirement[] {
  const faulty = new Set([...findings, ...waived].flatMap(placesOf).map(({ path }) => path));
  const weight = ({ state, path }: Requirement) => ({ missing: path ? 3 : 1, met: 2, unknown: 0 })[state];
  const merged: Requirement[] = [];
  for (const said of all) {
    const isUnbacked = said.state === "missing" && said.path !== undefined && !faulty.has(said.path);
    const one = isUnbacked ? { ...said, state: "unknown" as const } : said;
    const at = merged.findIndex((other) => isSame(one, other));
    const before = merged[at];
    if (!before) merged.push(one);
    else if (weight(one) > weight(before)) merged[at] = one;
  }
  return issuesOf(code).flatMap(({ name }) =>
    merged.filter(({ issue }) => issue === name).slice(0, MAX_REQUIREMENTS),
  );
}
