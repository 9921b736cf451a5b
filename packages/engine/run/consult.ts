import type { CandidateRecord, Coverage } from "../artifact/artifact.ts";

import type { Snippet } from "../context/snippet.ts";
import type { Candidate } from "../findings/candidate.ts";
import type { Examination } from "../findings/outcome.ts";
import { toRequest } from "../gateway/question.ts";
import { CUT_LINES, hasCutLines } from "../plan/listing.ts";
import type { FileResult } from "../plan/memo.ts";

import { type Rechecked, recheck } from "../reviewers/recheck.ts";
import { type Assignment, type ChunkResult, openingQuestions, runTeam } from "../reviewers/team.ts";
import { resultOf } from "./file-result.ts";
import type { Run } from "./run.ts";
import type { Work } from "./work.ts";

/** All that the model said, and which files it covered. */
export interface Opinion extends Omit<Examination, "checked"> {
  candidates: Candidate[];
  records: CandidateRecord[];
  summary: string;
  lookedUp: Snippet[];
  /** For each file that is reviewed or reused. */
  results: Map<string, FileResult>;
  coverage: Coverage[];
  /** What a model should have covered and did not. */
  unreviewed: Coverage[];
}

async function ask(
  { gateway, ports, redactor }: Run,
  work: Work,
  assignment: Assignment,
): Promise<[ChunkResult[], Rechecked]> {
  if (gateway)
    return Promise.all([runTeam(assignment, gateway), recheck(work.rechecks, assignment.code, gateway)]);
  if (ports.onPrompt)
    for (const question of openingQuestions(assignment)) ports.onPrompt(toRequest(question, redactor.mask));
  return [[], { answers: new Map(), failures: new Map() }];
}

/** Asks the reviewers and the re-checker, side by side, and accounts for every file. */
export async function consult(run: Run, work: Work, assignment: Assignment): Promise<Opinion> {
  const [chunks, rechecked] = await ask(run, work, assignment);
  const failures = new Map([...rechecked.failures, ...chunks.flatMap((chunk) => [...chunk.failures])]);
  const results = new Map(work.reused);
  const overBudget = (path: string) =>
    `over the budget of ${run.tokenBudget.toLocaleString("en")} tokens; ${work.plan.oversized.has(path) ? "it needs a larger one" : "the next review goes on from here"}`;

  const chunksOf = (path: string) => chunks.filter(({ paths }) => paths.includes(path));
  for (const file of work.pending) {
    const own = chunksOf(file.path);
    if (own.length > 0 && !own.some((chunk) => chunk.failures.has(file.path)))
      results.set(file.path, await resultOf(file, own, assignment, work.setup));
  }

  const covered = work.reviewable.map((file): Coverage => {
    const { path } = file;
    const failure = failures.get(path);
    if (failure) return { path, state: "failed", reason: failure };
    if (work.reused.has(path)) return { path, state: "reused", reason: "unchanged since its last review" };
    if (results.has(path))
      return {
        path,
        state: "reviewed",
        reason: hasCutLines(file) ? `reviewed, with ${CUT_LINES}` : "reviewed",
      };
    return {
      path,
      state: "skipped",
      reason: run.checksOnly ? `only the model-free checks ran: ${run.checksOnly}` : overBudget(path),
    };
  });
  const unreviewed: Coverage[] = [
    ...[...failures].map(([path, reason]) => ({ path, state: "failed" as const, reason })),
    ...covered.filter(({ state }) => state === "skipped"),
    ...work.passedOver.filter(({ state }) => state === "failed"),
  ];

  const fresh = chunks.flatMap(({ looks }) => looks).find(({ summary }) => summary)?.summary;
  const remembered = run.memo?.summary;
  const stillDue = new Set(work.rechecks.map(({ earlier }) => earlier.fingerprint));
  const verdicts = Object.entries(run.memo?.verdicts ?? {}).filter(
    ([fingerprint]) => !stillDue.has(fingerprint),
  );
  return {
    candidates: chunks.flatMap((chunk) => chunk.candidates),
    records: chunks.flatMap((chunk) => chunk.records),
    summary: (work.reused.size > work.pending.length ? remembered || fresh : fresh || remembered) ?? "",
    lookedUp: chunks.flatMap((chunk) => chunk.lookedUp),
    rechecks: new Map([...verdicts, ...rechecked.answers]),
    wholeChange: !run.checksOnly && unreviewed.length === 0,
    results,
    coverage: [...covered, ...work.passedOver],
    unreviewed,
  };
}
