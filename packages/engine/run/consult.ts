import type { CandidateRecord, Coverage } from "../artifact/artifact.ts";
import type { ChangedFile } from "../change/change.ts";
import type { Snippet } from "../context/snippet.ts";
import type { Candidate } from "../findings/candidate.ts";
import type { Examination } from "../findings/outcome.ts";
import { toRequest } from "../gateway/question.ts";
import { MAX_LINE_LENGTH } from "../plan/listing.ts";
import type { FileResult } from "../plan/memo.ts";
import { resultKey } from "../plan/reuse.ts";
import { type Rechecked, recheck } from "../reviewers/recheck.ts";
import { type Assignment, type ChunkResult, openingQuestions, runTeam } from "../reviewers/team.ts";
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

function resultOf(
  file: ChangedFile,
  chunks: readonly ChunkResult[],
  { code }: Run,
  { setup }: Work,
  { snippets }: Assignment,
): FileResult {
  // A remark that names no file of its chunk goes with the chunk's first.
  const about = <T extends { path: string }>(pick: (look: ChunkResult["looks"][number]) => T[]) =>
    chunks.flatMap(({ looks, paths }) =>
      looks.flatMap(pick).filter(({ path }) => (paths.includes(path) ? path : paths[0]) === file.path),
    );
  return {
    key: resultKey(file, setup),
    head: code.change.head,
    context: snippets
      .filter(({ path, serves }) => serves.includes(file.path) && !code.file(path))
      .map(({ path, text }) => ({ path, text, blob: code.snapshot.blobOf(path) })),
    questions: about((look) => look.questions).map(({ rule, question }) => ({ rule, question })),
    contradictions: about((look) => look.contradictions).map(({ text }) => text),
  };
}

function reviewedNote({ hunks }: ChangedFile): string {
  const isCut = hunks.some(({ lines }) =>
    lines.some(({ kind, text }) => kind === "added" && text.length > MAX_LINE_LENGTH),
  );
  return isCut ? `reviewed, with lines cut at ${MAX_LINE_LENGTH} characters` : "reviewed";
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
  const deferred = `over the budget of ${run.tokenBudget.toLocaleString("en")} tokens; the next review goes on from here`;

  const covered = work.reviewable.map((file): Coverage => {
    const { path } = file;
    const own = chunks.filter(({ paths }) => paths.includes(path));
    if (own.length > 0 && !own.some((chunk) => chunk.failures.has(path)))
      results.set(path, resultOf(file, own, run, work, assignment));
    const failure = failures.get(path);
    if (failure) return { path, state: "failed", reason: failure };
    if (work.reused.has(path)) return { path, state: "reused", reason: "unchanged since its last review" };
    if (own.length > 0) return { path, state: "reviewed", reason: reviewedNote(file) };
    return {
      path,
      state: "skipped",
      reason: run.checksOnly ? `only the model-free checks ran: ${run.checksOnly}` : deferred,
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
