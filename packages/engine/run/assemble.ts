import { ARTIFACT_VERSION, Artifact } from "../artifact/artifact.ts";
import type { Plan } from "../artifact/plan.ts";
import type { Settled } from "../findings/settle.ts";
import { statusOf, verdictOf } from "../findings/verdict.ts";
import { passesOf } from "../plan/chunks.ts";
import { CUT_LINES, hasCutLines, pathsOf, tokensOf } from "../plan/listing.ts";
import { policyReport } from "../policy/report.ts";
import { clip } from "../text/lines.ts";
import type { Assigned } from "./assign.ts";
import type { Opinion } from "./consult.ts";
import type { Run } from "./run.ts";
import type { Work } from "./work.ts";

const MAX_OMITTED = 30;

function describePlan({ tokenBudget }: Run, { plan: { scale, roles, chunks }, briefing }: Work): Plan {
  const passes = chunks.flatMap((chunk) => passesOf(chunk, roles, scale));
  return {
    ...briefing.guidance.report,
    scale,
    reviewers: roles,
    chunks: passes.map(({ roles, listings }) => ({
      roles,
      paths: pathsOf(listings),
      tokens: tokensOf(listings),
    })),
    tokenBudget,
  };
}

/** Parsing strips all that the stages added for their own use, such as the snippets' text. */
export function assemble(
  run: Run,
  work: Work,
  assigned: Assigned,
  opinion: Opinion,
  settled: Settled,
  notes: readonly string[],
): Artifact {
  const { request, code, gateway, redactor } = run;
  const { base, head, title, files } = code.change;
  const results = [...opinion.results.values()];
  const order = new Map(files.map(({ path }, index) => [path, index]));
  const cut = work.reviewable
    .filter((file) => opinion.results.has(file.path) && hasCutLines(file))
    .map(({ path }) => path);
  const report = policyReport(run.policy, files);
  const conclusion = {
    ...statusOf(opinion.coverage, opinion.unreviewed, run.checksOnly),
    findings: settled.findings,
    policy: {
      ...report,
      problems: report.problems.map((problem) => ({ ...problem, message: redactor.mask(problem.message) })),
    },
  };
  return Artifact.parse({
    version: ARTIFACT_VERSION,
    runId: request.runId,
    createdAt: run.startedAt.toISOString(),
    change: { id: request.changeId, title: redactor.mask(title), url: request.url, base, head },
    ...conclusion,
    ...verdictOf(conclusion),
    interruption: opinion.unreviewed.length > 0 ? gateway?.interruption : undefined,
    summary: opinion.summary,
    model: gateway && run.ports.models?.main.name,
    plan: describePlan(run, work),
    earlier: settled.earlier,
    candidates: [...settled.records, ...opinion.records],
    questions: results.flatMap((result) => result.questions),
    intent: work.intent && {
      ...work.intent.report,
      contradictions: results.flatMap((result) => result.contradictions),
    },
    coverage: opinion.coverage.toSorted((a, b) => (order.get(a.path) ?? 0) - (order.get(b.path) ?? 0)),
    context: [...assigned.snippets, ...opinion.lookedUp],
    omittedContext: assigned.omitted.slice(0, MAX_OMITTED),
    redaction: {
      hits: redactor.hits(),
      deniedPaths: files.map(({ path }) => path).filter((path) => code.isDenied(path)),
    },
    notes: [
      ...code.snapshot.notes,
      ...notes,
      ...(cut.length > 0 ? [clip(`The model saw ${CUT_LINES} in ${cut.join(", ")}.`, 500)] : []),
    ].map(redactor.mask),
    usage: run.meter.usage,
  } satisfies Record<keyof Omit<Artifact, "statusReason">, unknown>);
}
