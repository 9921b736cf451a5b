import { randomUUID } from "node:crypto";
import type { Artifact } from "@riffle/engine/artifact/artifact";
import { touchedPaths } from "@riffle/engine/change/change";
import { Gateway } from "@riffle/engine/gateway/gateway";
import { loadPolicy, type PolicyRequest } from "@riffle/engine/policy/load";
import type { Cache } from "@riffle/engine/ports/cache";
import type { Model, Models } from "@riffle/engine/ports/model";
import { review } from "@riffle/engine/review";
import { startRun } from "@riffle/engine/run/run";
import { diffCommits } from "@riffle/platforms/git/diff";
import { gitRepository } from "@riffle/platforms/git/repository";
import type { Case } from "./case.ts";
import { exhibitFor } from "./exhibit.ts";
import { type Judgement, judge } from "./judge.ts";

export interface Setup {
  models: Models;
  judge: Model;
  tokenBudget: number;
  withoutContext: boolean;
  /** A policy to score in place of the one at each case's base commit. */
  policy?: Pick<PolicyRequest, "repository" | "commit"> | undefined;
}

export interface CaseResult extends Pick<Case, "id" | "kind" | "defects"> {
  artifact: Artifact;
  /** One for each finding. */
  judgements: Judgement[];
  /** Why the review or its judging did not finish. */
  problem: string | undefined;
}

/** Reviews one case with the production engine, then has its comments judged. */
export async function runCase(
  testCase: Case,
  setup: Setup,
  scratch: string,
  cache: Cache,
): Promise<CaseResult> {
  const { id, kind, defects, title } = testCase;
  const { models, tokenBudget, withoutContext } = setup;
  const { folder, base, head } = await testCase.open(scratch);
  const repository = gitRepository(folder);
  const commits = await diffCommits(folder, base, head);
  const diff = { ...commits, title: title ?? commits.title };
  const changedPaths = touchedPaths(diff.files);
  const policy = await loadPolicy({ repository, commit: diff.base, ...setup.policy, changedPaths });
  const runId = randomUUID();
  const request = {
    changeId: `eval ${id} ${runId}`,
    runId,
    diff,
    policy,
    earlier: [],
    tokenBudget,
    withoutContext,
  };

  const artifact = await review(request, { repository, cache, models });
  const result = { id, kind, defects, artifact, judgements: [], problem: artifact.statusReason };
  if (artifact.findings.length === 0 || artifact.interruption?.cause === "unanswered") return result;

  const run = await startRun(request, { repository, cache });
  const gateway = new Gateway({
    models: { main: setup.judge, verifier: setup.judge },
    mask: run.redactor.mask,
    tokenBudget,
  });
  const judgements = await judge(artifact, defects, await exhibitFor(artifact, run), gateway);
  return "failure" in judgements
    ? { ...result, problem: `judging: ${judgements.reason}` }
    : { ...result, judgements };
}
