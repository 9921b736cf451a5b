import type { Reach } from "@riffle/engine/inquiry/inquire";
import { CHUNK_TOKENS } from "@riffle/engine/plan/chunks";
import type { Depth } from "@riffle/engine/policy/config";
import type { TokenUsage } from "@riffle/engine/ports/model";
import { DEPTHS } from "@riffle/engine/reviewers/briefing";

/** A model is taken to use this much of its look-ups' rounds and tokens. */
const USE_OF_REACH = 0.6;
/** The verifier's task, with the candidates and the lines that they cite. */
const VERIFIER_TASK = 1500;

const callsWithin = ({ rounds }: Reach) => 1 + Math.round(rounds * USE_OF_REACH);

export const callsAt = (depth: Depth) =>
  callsWithin(DEPTHS[depth].finder) + callsWithin(DEPTHS[depth].verifier);

/** What a review's calls use in all, given the input of its first requests. */
export function reviewUsage(firstInput: number, depth: Depth): TokenUsage {
  const chunks = Math.ceil(firstInput / CHUNK_TOKENS.small);
  const answer = 400 * chunks + 0.02 * firstInput;
  const usage = { inputTokens: 0, cachedTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };

  /** Each call reads the one before from the cache, and writes what it adds. */
  function converse(reach: Reach, cached: number, added: number): void {
    const calls = callsWithin(reach);
    for (let call = 0; call < calls; call++) {
      usage.inputTokens += cached + added;
      usage.cachedTokens += cached;
      usage.cacheWriteTokens += added;
      usage.outputTokens += answer;
      cached += added;
      added = answer + (chunks * reach.tokens * USE_OF_REACH) / (calls - 1);
    }
  }
  converse(DEPTHS[depth].finder, 0, firstInput);
  converse(DEPTHS[depth].verifier, firstInput, chunks * VERIFIER_TASK);
  return usage;
}

/** The judge reads the change and its fixes twice: to name the bugs, and to match the findings. */
export function judgeUsage(firstInput: number): TokenUsage {
  return { inputTokens: 2 * firstInput, cachedTokens: 0, cacheWriteTokens: 0, outputTokens: 1000 };
}
