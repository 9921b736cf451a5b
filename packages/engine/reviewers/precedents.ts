import { isAtLeast, isSerious } from "../artifact/finding.ts";
import { fenced } from "../gateway/fence.ts";
import { type Rejection, rejectionsIn } from "../policy/feedback.ts";
import { settingsFor } from "../policy/file-settings.ts";
import { clipAtWord } from "../policy/fit.ts";
import { wordsOf } from "../policy/relevance.ts";
import { paragraphs } from "../text/lines.ts";
import { memoized } from "../text/memoized.ts";
import { overlapOf } from "../text/similarity.ts";
import type { Candidate } from "../tracking/candidate.ts";
import { type Verified, type Verifying, verify } from "./verify.ts";

const PER_CANDIDATE = 3;
const LEAST_SHARED_WORDS = 2;
const LEAST_LIKENESS = 0.4;
/** What the same category, and the same file, each add to the words in common. */
const KINSHIP = 0.1;

const PRECEDENT_TASK = `The team turned those findings down. Where a reason of theirs holds for a candidate too, and the code bears that out, the candidate is false or trivial: name that entry's id in your reason. Likeness alone, or one thumbs-down with no reason, settles nothing, and a team rule outweighs them all.`;

type Likened = Pick<Rejection, "title" | "evidence" | "category" | "path">;

const wordsIn = memoized(
  ({ title = "", evidence = "" }: Likened) => ({
    title: wordsOf(title),
    all: wordsOf(`${title} ${evidence}`),
  }),
  new WeakMap(),
);

/** The most alike first, and the newest among equals. */
export function precedentsFor(candidate: Likened, newestFirst: readonly Rejection[]): Rejection[] {
  const own = wordsIn(candidate);
  const likeness = (other: Rejection) => {
    // An entry that was written by hand may have a reason and nothing else.
    const words = wordsIn(other.title ? other : { ...other, title: other.reason });
    if ([...own.all].filter((word) => words.all.has(word)).length < LEAST_SHARED_WORDS) return 0;
    const shared = Math.max(overlapOf(own.title, words.title), overlapOf(own.all, words.all));
    const kin = Number(other.category === candidate.category) + Number(other.path === candidate.path);
    return shared + KINSHIP * kin;
  };
  return newestFirst
    .map((rejection) => ({ rejection, score: likeness(rejection) }))
    .filter(({ score }) => score >= LEAST_LIKENESS)
    .sort((a, b) => b.score - a.score)
    .slice(0, PER_CANDIDATE)
    .map(({ rejection }) => rejection);
}

/**
 * Asks the verifier again about the slight findings that resemble what the team turned down. The first verdicts
 * and ratings were given without that knowledge, so it cannot hide a P1, a P2 or anything that fails a gate.
 */
export async function weighPrecedents(verified: Verified, verifying: Verifying): Promise<Verified> {
  const { policy, code, reach } = verifying;
  const { mask, isDenied } = code.redactor;
  const rejections = rejectionsIn(policy, new Date()).filter(({ path }) => !isDenied(path));
  const mustStand = ({ severity, path, sameAs }: Candidate) =>
    isSerious(severity) || isAtLeast(severity, settingsFor(policy, path).failOn ?? "major") || sameAs;
  const standing = new Set(verified.kept.filter(mustStand).map(({ group }) => group));
  const doubted = verified.kept
    .filter(({ group }) => !standing.has(group))
    .map((candidate) => ({ candidate, precedents: precedentsFor(candidate, rejections) }))
    .filter(({ precedents }) => precedents.length > 0);
  if (doubted.length === 0 || verified.failure) return verified;

  const shown = [...new Set(doubted.flatMap(({ precedents }) => precedents))];
  const rows = shown.map(({ id, path, title = "", how, reason, evidence = "" }) =>
    [`## ${id} ${path} ${title} (${how}): ${reason || "no reason given"}`, evidence.trim()]
      .map((text, at) => clipAtWord(mask(text), at === 0 ? 700 : 160))
      .join("\n"),
  );
  const candidates = doubted.map(({ candidate }) => candidate);
  const { refuted, lookedUp } = await verify(candidates, {
    ...verifying,
    reach: { ...reach, rounds: Math.min(reach.rounds, 1) },
    after: verified.depth,
    precedents: paragraphs(fenced("Similar findings in earlier reviews", rows.join("\n")), PRECEDENT_TASK),
  });
  const records = doubted.flatMap(({ candidate, precedents }) => {
    const record = refuted.get(candidate);
    const ids = precedents.map(({ id }) => id).join(", ");
    return record ? { ...record, reason: `${record.reason} (shown the team's feedback ${ids})` } : [];
  });
  return {
    ...verified,
    kept: verified.kept.filter((candidate) => !refuted.has(candidate)),
    records: [...verified.records, ...records],
    lookedUp: [...verified.lookedUp, ...lookedUp],
  };
}
