import { answerLookUps, LOOK_UP_TOKENS, LOOK_UPS_OFFERED } from "../context/look-up.ts";
import { formatSnippets, type Snippet } from "../context/snippet.ts";
import type { MaskedCode } from "../findings/code.ts";
import { fenced } from "../gateway/fence.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Failure } from "../gateway/question.ts";
import { type Pass, passesOf, splitChunk } from "../plan/chunks.ts";
import { type Listing, pathsOf, shownLines } from "../plan/listing.ts";
import type { ReviewPlan } from "../plan/plan.ts";
import type { Policy } from "../policy/policy.ts";
import { paragraphs } from "../text/lines.ts";
import { type Briefing, type KnownFinding, knownIn, showChunk, snippetsFor } from "./briefing.ts";
import { groundClaims, type Sifted } from "./claims.ts";
import { type FirstLook, firstLook, followUp, type Looking } from "./find.ts";
import { verify } from "./verify.ts";

export interface Assignment {
  plan: ReviewPlan;
  briefing: Briefing;
  snippets: readonly Snippet[];
  known: readonly KnownFinding[];
  policy: Policy;
  code: MaskedCode;
  mask(text: string): string;
  offerLookUps: boolean;
}

export interface ChunkResult extends Sifted {
  paths: string[];
  /** By path: why some reviewer did not finish it. */
  failures: Map<string, string>;
  looks: FirstLook[];
  lookedUp: Snippet[];
}

interface PassResult extends Sifted {
  look: FirstLook;
  lookedUp: { snippets: Snippet[]; notes: string[] };
  depth: number;
}

const MAX_SPLITS = 4;

function lookingAt({ roles, listings }: Pass, { briefing, snippets, known }: Assignment): Looking {
  return { briefing, roles, shared: showChunk(briefing, listings, snippets, known) };
}

/** The first question of every call that the plan makes. */
export function openingQuestions(assignment: Assignment) {
  const { chunks, roles, scale } = assignment.plan;
  return chunks
    .flatMap((chunk) => passesOf(chunk, roles, scale))
    .map((pass) => firstLook(lookingAt(pass, assignment), assignment.offerLookUps));
}

function showLookUps(answers: readonly PassResult["lookedUp"][]): string {
  const snippets = new Map(
    answers
      .flatMap((answer) => answer.snippets)
      .map((snippet) => [`${snippet.path}:${snippet.startLine}-${snippet.endLine}`, snippet]),
  );
  return fenced(
    "Looked up",
    paragraphs(formatSnippets([...snippets.values()]), answers.flatMap(({ notes }) => notes).join("\n")),
  );
}

async function runPass(pass: Pass, assignment: Assignment, gateway: Gateway): Promise<PassResult | Failure> {
  const { code, mask, offerLookUps, briefing } = assignment;
  const looking = lookingAt(pass, assignment);
  const first = await gateway.ask(firstLook(looking, offerLookUps));
  if ("failure" in first) return first;
  const claims = [...first.value.findings];
  let { depth } = first;
  let lookedUp: PassResult["lookedUp"] = { snippets: [], notes: [] };

  if (offerLookUps && first.value.lookUps.length > 0) {
    const shown = shownLines(pass.listings);
    for (const snippet of snippetsFor(pass.listings, assignment.snippets))
      shown.set(snippet.path, [...(shown.get(snippet.path) ?? []), snippet]);
    const lookUps = first.value.lookUps.slice(0, LOOK_UPS_OFFERED);
    const answers = await answerLookUps({
      snapshot: code.snapshot,
      lookUps,
      shown,
      maxTokens: LOOK_UP_TOKENS,
      mask,
    });
    const second = await gateway.ask({ ...followUp(looking, showLookUps([answers]), claims), after: depth });
    if ("failure" in second) return second;
    claims.push(...second.value.findings);
    depth = second.depth;
    lookedUp = answers;
  }
  const known = knownIn(pass.listings, assignment.known);
  return {
    ...(await groundClaims(claims, { pass, known, guidance: briefing.guidance, code })),
    look: first.value,
    lookedUp,
    depth,
  };
}

async function reviewChunk(
  chunk: Listing[],
  assignment: Assignment,
  gateway: Gateway,
  splits: number,
): Promise<ChunkResult[]> {
  const { plan, briefing, policy, snippets, known } = assignment;
  const halves = splits < MAX_SPLITS ? splitChunk(chunk) : [];
  const mustSplit = (result: object) =>
    halves.length > 0 && "failure" in result && result.failure === "too-large";
  const inHalves = async () =>
    (await Promise.all(halves.map((half) => reviewChunk(half, assignment, gateway, splits + 1)))).flat();

  const paths = pathsOf(chunk);
  const failures = new Map<string, string>();
  const results = await Promise.all(
    passesOf(chunk, plan.roles, plan.scale).map(async (pass) => {
      const result = await runPass(pass, assignment, gateway);
      if ("failure" in result)
        for (const path of pathsOf(pass.listings))
          failures.set(path, `${pass.roles.join(", ")}: ${result.reason}`);
      return result;
    }),
  );
  if (results.some(mustSplit)) return inHalves();
  const passes = results.filter((result) => "look" in result);
  const records = passes.flatMap((pass) => pass.records);
  const candidates = passes.flatMap((pass) => pass.candidates);

  // What repeats a reported finding was verified before. And while answers are missing, so are candidates.
  const repeats = candidates.filter(({ sameAs }) =>
    known.some(({ fingerprint, reported }) => reported && fingerprint === sameAs),
  );
  const isWaiting = gateway.interruption?.cause === "unanswered" && failures.size > 0;
  const verified = await verify(
    isWaiting ? [] : candidates.filter((candidate) => !repeats.includes(candidate)),
    {
      gateway,
      policy,
      briefing,
      shared: showChunk(briefing, chunk, snippets, known),
      lookedUp: showLookUps(passes.map((pass) => pass.lookedUp)),
      paths,
      known: knownIn(chunk, known),
      after: Math.max(0, ...passes.map((pass) => pass.depth)),
    },
  );
  if (mustSplit(verified)) return inHalves();

  if ("failure" in verified) for (const path of paths) failures.set(path, `verification: ${verified.reason}`);
  else {
    repeats.push(...verified.candidates);
    records.push(...verified.records);
  }
  const [looks, lookedUp] = [
    passes.map((pass) => pass.look),
    passes.flatMap((pass) => pass.lookedUp.snippets),
  ];
  return [{ paths, failures, candidates: repeats, records, looks, lookedUp }];
}

/** Find, look up, verify: at most three calls in sequence. Roles and chunks run side by side. */
export async function runTeam(assignment: Assignment, gateway: Gateway): Promise<ChunkResult[]> {
  return (
    await Promise.all(assignment.plan.chunks.map((chunk) => reviewChunk(chunk, assignment, gateway, 0)))
  ).flat();
}
