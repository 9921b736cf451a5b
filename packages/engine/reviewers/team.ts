import type { CandidateRecord } from "../artifact/artifact.ts";
import { type Listing, pathsOf } from "../code/listing.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import type { Snippet } from "../context/snippet.ts";
import { worstCase } from "../gateway/budget.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Question } from "../gateway/question.ts";
import { openingOf } from "../inquiry/inquire.ts";
import { passesOf, splitChunk } from "../plan/chunks.ts";
import type { ReviewPlan } from "../plan/plan.ts";
import type { Policy } from "../policy/policy.ts";
import { count } from "../text/count.ts";
import { type Candidate, recordOf } from "../tracking/candidate.ts";
import type { Briefing } from "./briefing.ts";
import { find, finderInquiry, type Search } from "./find.ts";
import { weighPrecedents } from "./precedents.ts";
import { verify } from "./verify.ts";

export interface Team {
  plan: ReviewPlan;
  brief(listings: readonly Listing[]): Briefing;
  policy: Policy;
  code: MaskedCode;
}

export interface ChunkResult {
  listings: readonly Listing[];
  /** By path: why some reviewer did not finish it. */
  failures: Map<string, string>;
  searches: Search[];
  kept: Candidate[];
  records: CandidateRecord[];
  lookedUp: Snippet[];
}

const MAX_SPLITS = 4;
const PARALLEL_CHUNKS = 6;
/** Room for the answers and the look-ups of one chunk, roughly. */
const TOKENS_BESIDE_CODE = 3000;

/** The first question of each reviewer of a chunk. */
export function openingsOf(chunk: readonly Listing[], { plan, brief }: Team): Question<unknown>[] {
  return passesOf(chunk, plan.roles, plan.scale).map(({ roles, listings }) =>
    openingOf(finderInquiry(roles, brief(listings))),
  );
}

/** Why a search does not count as a review of its files, if it does not. */
function shortfallOf({ failure, hasConcluded, unread }: Search): string | undefined {
  // A model whose context has no room for another turn has still read the code.
  const isOutOfRoom = failure?.overflow && hasConcluded;
  if (failure && !isOutOfRoom) return failure.reason;
  if (!hasConcluded) return "the model asked for look-ups, and never listed its findings";
  return unread > 0 ? `${count(unread, "claim")} could not be understood` : undefined;
}

async function reviewChunk(
  chunk: readonly Listing[],
  team: Team,
  gateway: Gateway,
  splits = 0,
): Promise<ChunkResult[]> {
  const { plan, brief, policy, code } = team;
  const halves = splits < MAX_SPLITS ? splitChunk(chunk) : [];
  const inHalves = async () =>
    (await Promise.all(halves.map((half) => reviewChunk(half, team, gateway, splits + 1)))).flat();
  const passes = passesOf(chunk, plan.roles, plan.scale);
  const paths = pathsOf(chunk).map((path) => code.mask(path));
  gateway.onProgress?.({ kind: "reading", paths });
  const searches = await Promise.all(
    passes.map(async (pass) => ({
      ...pass,
      ...(await find(pass.roles, brief(pass.listings), code, gateway)),
    })),
  );
  if (
    halves.length > 0 &&
    searches.some(({ failure, answers }) => failure?.failure === "too-large" && answers === 0)
  )
    return inHalves();

  const failures = new Map<string, string>();
  const fail = (listings: readonly Listing[], reason: string) => {
    for (const path of pathsOf(listings)) failures.set(path, reason);
  };
  for (const search of searches) {
    const shortfall = shortfallOf(search);
    if (shortfall) fail(search.listings, `${search.roles.join(", ")}: ${shortfall}`);
  }

  const candidates = searches.flatMap((search) => search.candidates);
  const result = {
    listings: chunk,
    failures,
    searches,
    kept: [],
    records: searches.flatMap((search) => search.records),
    lookedUp: searches.flatMap((search) => search.lookedUp),
  };
  // While a Batch has not answered, more candidates may come, and verifying these would be paid for twice.
  if (
    gateway.interruption?.cause === "unanswered" &&
    searches.some(({ failure }) => failure?.failure === "interrupted")
  )
    result.records.push(
      ...candidates.map((candidate) => recordOf(candidate, "unverified", "a request has no answer yet")),
    );
  else if (candidates.length > 0) {
    gateway.onProgress?.({ kind: "verifying", paths });
    const briefing = brief(chunk);
    const { verifier, calls } = briefing.reach;
    const rounds = Math.min(verifier.rounds, calls - 1 - Math.max(...searches.map(({ answers }) => answers)));
    const after = Math.max(...searches.map(({ depth }) => depth));
    const verifying = { briefing, reach: { ...verifier, rounds }, after, policy, code, gateway };
    const verified = await verify(candidates, verifying);
    const { kept, records, failure, lookedUp } = await weighPrecedents(verified, verifying);
    if (failure?.failure === "too-large" && halves.length > 0 && kept.length === 0) {
      const again = await inHalves();
      // The halves are searched anew, and what they do not find again has not been refuted.
      const isSettled = ({ title }: Candidate) =>
        again.some((half) =>
          half.searches.some((search) => search.candidates.some((other) => other.title === title)),
        );
      const owed = candidates.filter((candidate) => !isSettled(candidate));
      if (owed.length === 0) return again;
      fail(chunk, `verification: ${failure.reason}`);
      return [
        ...again,
        { ...result, records: owed.map((candidate) => recordOf(candidate, "unverified", failure.reason)) },
      ];
    }
    if (failure) fail(chunk, `verification: ${failure.reason}`);
    return [
      {
        ...result,
        kept,
        records: [...result.records, ...records],
        lookedUp: [...result.lookedUp, ...lookedUp],
      },
    ];
  }
  return [result];
}

/**
 * Works through the chunks, riskiest first and several at a time, for as long as the budget lasts. A chunk starts
 * only if the budget could also verify it, since an unverified finding is not shown. The last ones are cut to fit.
 */
export async function runTeam(
  team: Team,
  gateway: Gateway,
): Promise<{ results: ChunkResult[]; untouched: Listing[] }> {
  const waiting: (readonly Listing[])[] = [...team.plan.chunks];
  const running = new Map<Promise<unknown>, number>();
  const started: Promise<ChunkResult[]>[] = [];
  let setAside = 0;
  const tellChunks = () =>
    gateway.onProgress?.({
      kind: "chunks",
      done: started.length - running.size,
      total: started.length + waiting.length,
    });

  for (let chunk = waiting[0]; chunk; chunk = waiting[0]) {
    const inputs = openingsOf(chunk, team).map((question) =>
      worstCase(gateway.requestFor(question).inputTokens),
    );
    const need = inputs.reduce((sum, tokens) => sum + tokens, Math.max(...inputs) + TOKENS_BESIDE_CODE);
    const fits = () =>
      need <= gateway.tokensLeft - [...running.values()].reduce((sum, tokens) => sum + tokens, setAside);
    while (running.size >= PARALLEL_CHUNKS || (running.size > 0 && !fits()))
      await Promise.race(running.keys());
    // The first file is tried in any case: it may need no verifier.
    const isFirstFile = started.length === 0 && chunk.length === 1;
    if (!fits() && !isFirstFile) {
      if (chunk.length === 1) break;
      waiting.splice(0, 1, ...splitChunk(chunk));
      continue;
    }
    waiting.shift();

    const review = reviewChunk(chunk, team, gateway);
    const over: Promise<unknown> = Promise.allSettled([review]).then(() => {
      running.delete(over);
      tellChunks();
      // What waits for a Batch has not been paid for yet.
      if (gateway.interruption?.cause === "unanswered") setAside += need;
    });
    running.set(over, need);
    started.push(review);
    tellChunks();
  }
  return { results: (await Promise.all(started)).flat(), untouched: waiting.flat() };
}
