import type { Cost } from "../artifact/artifact.ts";
import { billFor } from "../artifact/rules.ts";
import { pathsOf, tokensOf } from "../code/listing.ts";
import type { Reach } from "../inquiry/inquire.ts";
import { CHUNK_TOKENS } from "../plan/chunks.ts";
import type { Depth } from "../policy/config.ts";
import type { ModelRequest, Prices, TokenUsage } from "../ports/model.ts";
import { DEPTHS, depthOf } from "./briefing.ts";
import type { Team } from "./team.ts";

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

/** What the rehearsed review would cost. It would not pay for the files that it can reuse. */
export function estimateReview(
  openings: readonly ModelRequest[],
  { plan, policy }: Team,
  {
    reusable,
    prices,
    tokenBudget,
  }: { reusable: ReadonlyMap<string, unknown>; prices: Prices | undefined; tokenBudget: number },
): Cost {
  const listings = plan.chunks.flat();
  const unread = listings.filter(({ file }) => !reusable.has(file.path));
  const input = openings.reduce((sum, { inputTokens }) => sum + inputTokens, 0);
  const firstInput = (input * tokensOf(unread)) / (tokensOf(listings) || 1);
  return billFor(reviewUsage(firstInput, depthOf(policy, pathsOf(unread))), prices, tokenBudget);
}
