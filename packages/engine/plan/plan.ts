import type { Plan } from "../artifact/plan.ts";
import type { ChangedFile } from "../change/change.ts";
import { type FileType, fileType } from "../change/file-type.ts";
import { type Listing, listFile, pathsOf, tokensOf } from "../code/listing.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { isData, sampleOf } from "../code/sample.ts";
import { surroundingsOf } from "../context/surroundings.ts";
import type { Policy } from "../policy/policy.ts";
import { riskOf } from "../policy/risk.ts";
import { CHUNK_TOKENS, cutToSize, intoChunks, passesOf } from "./chunks.ts";
import { type ChosenRole, chooseRoles, looksSensitive } from "./roles.ts";

export interface ReviewPlan {
  scale: Plan["scale"];
  roles: ChosenRole[];
  /** Riskiest first. The budget may end before they do. */
  chunks: Listing[][];
  /** Files that no review could afford, even alone. Any other that is not reviewed waits for the next review. */
  oversized: Set<string>;
}

interface Planning {
  /** The files that need a model now. */
  files: readonly ChangedFile[];
  code: MaskedCode;
  policy: Policy;
  tokenBudget: number;
  withoutContext: boolean;
}

/** What a model reads of the file's edits. */
const rowsOf = (file: ChangedFile) =>
  (sampleOf(file) || undefined)?.rows ?? file.hunks.flatMap(({ lines }) => lines);

function scaleOf(files: readonly ChangedFile[]): Plan["scale"] {
  const lines = files.reduce(
    (sum, file) => sum + (isData(file) ? rowsOf(file).length : file.additions + file.deletions),
    0,
  );
  if (lines <= 500 && files.length <= 10) return "small";
  return lines <= 2000 && files.length <= 30 ? "medium" : "large";
}

const TYPE_RISK: Partial<Record<FileType, number>> = { source: 6, config: 4, test: 2 };

function riskiestFirst(files: readonly ChangedFile[], policy: Policy): ChangedFile[] {
  const riskScore = (file: ChangedFile) =>
    (riskOf(policy, file).action === "comment_only" ? 0 : 100) +
    (isData(file) ? -200 : Number(looksSensitive(file)) * 10) +
    (file.status === "removed" ? 0 : (TYPE_RISK[fileType(file.path)] ?? 0)) +
    Math.log10(1 + file.additions + file.deletions) / 3;
  return files
    .map((file) => ({ file, score: riskScore(file) }))
    .sort((a, b) => b.score - a.score)
    .map(({ file }) => file);
}

/** No text takes fewer tokens than this, unless it is padding. */
const MOST_CHARACTERS_PER_TOKEN = 6;

/** Lists the riskiest files, as many as the budget could pay for if one call were enough for each. */
export async function planReview({
  files,
  code,
  policy,
  tokenBudget,
  withoutContext,
}: Planning): Promise<ReviewPlan> {
  const scale = scaleOf(files);
  const listings: Listing[] = [];
  const oversized = new Set<string>();
  let room = tokenBudget;
  for (const file of riskiestFirst(files, policy)) {
    const size =
      rowsOf(file).reduce((sum, { text }) => sum + text.trim().length, 0) / MOST_CHARACTERS_PER_TOKEN;
    if (size > tokenBudget && !file.newLines.some((line) => line.includes(";base64,")))
      oversized.add(file.path);
    else if (room > 0) {
      const listing = listFile(
        code,
        file,
        withoutContext || isData(file) ? [] : await surroundingsOf(file, code.snapshot),
      );
      // Half a review of a file is of no use, and would leave nothing for the others.
      if (listing.tokens > tokenBudget) oversized.add(file.path);
      else if (listing.tokens <= Math.max(room, CHUNK_TOKENS[scale])) {
        listings.push(...cutToSize(listing, CHUNK_TOKENS[scale]));
        room -= listing.tokens;
      }
    }
  }
  const roles = chooseRoles(files, code.change.files, policy);
  return { scale, roles, chunks: intoChunks(listings, CHUNK_TOKENS[scale]), oversized };
}

export function describePlan({
  scale,
  roles,
  chunks,
}: ReviewPlan): Pick<Plan, "scale" | "reviewers" | "chunks"> {
  const passes = chunks.flatMap((chunk) => passesOf(chunk, roles, scale));
  return {
    scale,
    reviewers: roles,
    chunks: passes.map(({ roles, listings }) => ({
      roles,
      paths: pathsOf(listings),
      tokens: tokensOf(listings),
    })),
  };
}
