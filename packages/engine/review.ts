import type { Artifact } from "./artifact/artifact.ts";
import { carryFindings } from "./findings/carry.ts";
import { settleFindings } from "./findings/settle.ts";
import { withRemembered } from "./plan/memo.ts";
import type { ReviewPorts, ReviewRequest } from "./review-request.ts";
import { runChecks } from "./reviewers/checks/run-checks.ts";
import { assemble } from "./run/assemble.ts";
import { assign } from "./run/assign.ts";
import { consult } from "./run/consult.ts";
import { remember } from "./run/remember.ts";
import { startRun } from "./run/run.ts";
import { planWork } from "./run/work.ts";

/**
 * Reviews one change. A model's failure ends in an artifact that says so; a failure of the repository or the
 * cache is thrown.
 */
export async function review(request: ReviewRequest, ports: ReviewPorts): Promise<Artifact> {
  const run = await startRun(request, ports);
  const { code, memo, policy, stage, suppressions } = run;
  const { repository } = ports;

  const checks = await stage("checks", () => runChecks(code, policy));
  const carried = await carryFindings(withRemembered(request.earlier, memo), code, repository);
  const work = await stage("plan", () => planWork(run, carried));
  const assignment = await stage("context", () => assign(run, work, carried, checks.candidates));
  const opinion = await stage("reviewers", () => consult(run, work, assignment));
  const settled = await stage("findings", () =>
    settleFindings({
      candidates: [...checks.candidates, ...opinion.candidates],
      examination: { ...opinion, checked: checks.checked },
      lastReviewedAt: work.lastReviewedAt,
      ...{ carried, suppressions, policy, code, repository },
    }),
  );
  await remember(run, work, opinion, settled);
  return assemble(run, work, assignment, opinion, settled, [...checks.notes, ...assignment.notes]);
}
