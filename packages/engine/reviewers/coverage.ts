import type { Artifact, Coverage } from "../artifact/artifact.ts";
import type { ChangedFile } from "../change/change.ts";
import { type Listing, pathsOf } from "../code/listing.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import type { Snippet } from "../context/snippet.ts";
import { groundsOf } from "../reuse/file-results.ts";
import type { FileResult } from "../reuse/memo.ts";
import { groupBy } from "../text/group-by.ts";
import { snippetsFor } from "./briefing.ts";
import type { Search } from "./find.ts";
import { readRequirements } from "./requirements.ts";
import type { ChunkResult } from "./team.ts";

/** The result of each file that its reviewers finished, in all its parts. */
export async function resultsOf(
  { results, untouched }: { results: readonly ChunkResult[]; untouched: readonly Listing[] },
  retrieved: readonly Snippet[],
  setup: string,
  code: MaskedCode,
): Promise<Map<string, FileResult>> {
  const unfinished = new Set([
    ...pathsOf(untouched),
    ...results.flatMap(({ failures }) => [...failures.keys()]),
  ]);
  const parts = results.flatMap((chunk) => chunk.listings.map((listing) => ({ ...listing, chunk })));
  const finished = new Map<string, FileResult>();
  for (const [path, own] of groupBy(parts, ({ file }) => file.path)) {
    const [first] = own;
    if (!first || unfinished.has(path)) continue;
    const chunks = [...new Set(own.map(({ chunk }) => chunk))];
    // A remark that names no file of its chunk goes with the chunk's first.
    const about = <Remark extends { path?: string | undefined }>(
      pick: (search: Search, chunk: ChunkResult) => Remark[],
    ) =>
      chunks.flatMap((chunk) =>
        chunk.searches
          .flatMap((search) => pick(search, chunk))
          .filter(
            (remark) =>
              (chunk.listings.find(({ file }) => file.path === remark.path) ?? chunk.listings[0])?.file
                .path === path,
          ),
      );
    const shown = [...snippetsFor([path], retrieved), ...chunks.flatMap(({ lookedUp }) => lookedUp)];
    finished.set(path, {
      ...(await groundsOf(first.file, shown, setup, code)),
      questions: about((search) => search.questions).map(({ rule, question }) => ({ rule, question })),
      contradictions: about((search) => search.contradictions).map(({ text }) => text),
      requirements: about((search, { records }) => readRequirements(search.requirements, records, code)),
      sampled: first.sampled,
    });
  }
  return finished;
}

interface Accounting {
  reviewable: readonly ChangedFile[];
  passedOver: readonly Coverage[];
  reused: ReadonlyMap<string, FileResult>;
  reviewed: ReadonlyMap<string, FileResult>;
  /** By path. A re-check can fail in a file outside the change. */
  failures: ReadonlyMap<string, string>;
  checksOnly: string | undefined;
  whyUnaffordable(path: string): string;
}

/** Accounts for every changed file. The status is `complete` only if a model finished all that it had to read. */
export function accountFor(accounting: Accounting): Pick<Artifact, "coverage" | "status" | "statusReason"> {
  const { reviewable, passedOver, reused, reviewed, failures, checksOnly, whyUnaffordable } = accounting;
  const covered = reviewable.map(({ path }): Coverage => {
    const failure = failures.get(path);
    if (failure) return { path, state: "failed", reason: failure };
    if (reused.has(path)) return { path, state: "reused", reason: "unchanged since its last review" };
    if (reviewed.has(path))
      return { path, state: "reviewed", reason: reviewed.get(path)?.sampled ?? "reviewed" };
    return {
      path,
      state: "skipped",
      reason: checksOnly ? `only the model-free checks ran: ${checksOnly}` : whyUnaffordable(path),
    };
  });
  const coverage = [...covered, ...passedOver];
  if (coverage.length === 0) return { coverage, status: "skipped", statusReason: "no changes" };
  if (checksOnly) return { coverage, status: "checks-only", statusReason: checksOnly };
  const unread =
    covered.find(({ state }) => state === "skipped") ?? passedOver.find(({ state }) => state === "failed");
  const [statusReason = unread?.reason] = failures.values();
  if (!statusReason) return { coverage, status: "complete" };
  const some = covered.some(({ state }) => state === "reviewed" || state === "reused");
  return { coverage, status: some ? "partial" : "inconclusive", statusReason };
}
