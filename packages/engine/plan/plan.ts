import type { Plan } from "../artifact/plan.ts";
import type { ChangedFile } from "../change/change.ts";
import { type FileType, fileType } from "../change/file-type.ts";
import { surroundingsOf } from "../context/surroundings.ts";
import type { MaskedCode } from "../findings/code.ts";
import type { Policy } from "../policy/policy.ts";
import { riskOf } from "../policy/risk.ts";
import { CHUNK_TOKENS, cutToSize, intoChunks, passesOf } from "./chunks.ts";
import { type Listing, listFile, tokensOf } from "./listing.ts";
import { type ChosenRole, chooseRoles, looksSensitive } from "./roles.ts";

export interface ReviewPlan {
  scale: Plan["scale"];
  roles: ChosenRole[];
  chunks: Listing[][];
  /** Files that no review could afford, even alone. Any other that is in no chunk waits for the next review. */
  oversized: Set<string>;
}

interface Planning {
  /** The files that need a model now. */
  files: readonly ChangedFile[];
  code: MaskedCode;
  policy: Policy;
  tokenBudget: number;
  /** Tokens that every call repeats: instructions, guidance, the table of files, context. */
  overhead: number;
  withoutContext: boolean;
}

function scaleOf(files: readonly ChangedFile[]): Plan["scale"] {
  const lines = files.reduce((sum, file) => sum + file.additions + file.deletions, 0);
  if (lines <= 500 && files.length <= 10) return "small";
  return lines <= 2000 && files.length <= 30 ? "medium" : "large";
}

const TYPE_RISK: Partial<Record<FileType, number>> = { source: 6, config: 4, test: 2 };

function riskiestFirst(files: readonly ChangedFile[], policy: Policy): ChangedFile[] {
  const riskScore = (file: ChangedFile) =>
    (riskOf(policy, file).action === "comment_only" ? 0 : 100) +
    (looksSensitive(file) ? 10 : 0) +
    (file.status === "removed" ? 0 : (TYPE_RISK[fileType(file.path)] ?? 0)) +
    Math.log10(1 + file.additions + file.deletions) / 3;
  return files
    .map((file) => ({ file, score: riskScore(file) }))
    .sort((a, b) => b.score - a.score)
    .map(({ file }) => file);
}

/** A chunk is admitted only if the budget can also follow it up and verify it: unverified findings are not shown. */
const LATER_ROUNDS = 2;

/** Files that are tried, and found too large, before the rest are deferred unseen. */
const MAX_MISFITS = 20;

export async function planReview({
  files,
  code,
  policy,
  tokenBudget,
  overhead,
  withoutContext,
}: Planning): Promise<ReviewPlan> {
  const scale = scaleOf(files);
  const maxTokens = CHUNK_TOKENS[scale];
  const roles = chooseRoles(files, code.change.files, policy);
  const admitted: Listing[] = [];
  const oversized = new Set<string>();
  let misfits = 0;
  let codeTokens = 0;
  let paidTokens = 0;

  for (const file of riskiestFirst(files, policy)) {
    if (misfits >= MAX_MISFITS) break;
    const parts = cutToSize(
      listFile(code, file, withoutContext ? [] : await surroundingsOf(file)),
      maxTokens,
    );
    const calls = passesOf(parts, roles, scale).length + LATER_ROUNDS;
    const [withCode, withPaid] = [codeTokens + tokensOf(parts), paidTokens + tokensOf(parts) * calls];
    const cost = withPaid + Math.ceil(withCode / maxTokens) * overhead * calls;
    // The first file is tried as long as one look at it fits: most files need no second.
    if (cost <= tokenBudget || (admitted.length === 0 && withCode + overhead <= tokenBudget)) {
      admitted.push(...parts);
      [codeTokens, paidTokens] = [withCode, withPaid];
    } else if (tokensOf(parts) + overhead > tokenBudget) oversized.add(file.path);
    else misfits++;
  }
  return { scale, roles, chunks: intoChunks(admitted, maxTokens), oversized };
}
