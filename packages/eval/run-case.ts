import type { Artifact, Interruption } from "@riffle/engine/artifact/artifact";
import { PermanentError } from "@riffle/engine/errors";
import { DENY_LIST_UNKNOWN } from "@riffle/engine/policy/redaction";
import type { Cache } from "@riffle/engine/ports/cache";
import type { Model, Models } from "@riffle/engine/ports/model";
import { review } from "@riffle/engine/review";
import type { Case, Defect } from "./case.ts";
import { type Diagnosis, type Judgement, openJudge } from "./judge.ts";
import { type OpenCase, openCase, type ReviewSetup } from "./open-case.ts";

export interface Setup extends ReviewSetup {
  models: Models;
  judge: Model;
  /** Another run's reviews by case, which are judged in place of new ones. */
  reviews?: ReadonlyMap<string, Artifact> | undefined;
  /** Spares the judge the changes that have no defect to match a comment with. */
  onlyMatches?: boolean | undefined;
}

export interface CaseResult extends Pick<Case, "id" | "kind"> {
  defects: Defect[];
  /** One for each fix, where the judge was to read the defects from them and did. */
  diagnoses?: Diagnosis[] | undefined;
  artifact: Artifact;
  /** One for each finding. */
  judgements: Judgement[];
  /** Why the review or its judging did not finish. */
  problem: string | undefined;
  /** What ended this run's calls early, the reviewer's or the judge's. */
  interruption: Interruption | undefined;
}

/** Ended by an outage or a pending batch, which says nothing about the reviewer. A later run can go on. */
export function wasCutShort({ interruption }: Pick<CaseResult, "interruption">): boolean {
  return interruption !== undefined && interruption.cause !== "budget";
}

async function reviewOf(
  id: string,
  { request, ports }: OpenCase,
  { reviews, models }: Setup,
): Promise<Artifact> {
  const earlier = reviews?.get(id);
  if (!earlier) return review(request, { ...ports, models });
  if (earlier.change.head !== request.diff.head || earlier.change.base !== request.diff.base)
    throw new PermanentError(`The comments on ${id} were made on other commits than the case names`);
  return earlier;
}

/** Reviews one case with the production engine, then has its comments judged. */
export async function runCase(
  testCase: Case,
  setup: Setup,
  scratch: string,
  cache: Cache,
): Promise<CaseResult> {
  const { id, kind, fixes } = testCase;
  const opened = await openCase(testCase, setup, scratch, cache);
  const artifact = await reviewOf(id, opened, setup);
  const result: CaseResult = {
    id,
    kind,
    artifact,
    defects: testCase.defects ?? [],
    judgements: [],
    problem: artifact.statusReason,
    interruption: setup.reviews ? undefined : artifact.interruption,
  };
  const isUnlabelled = !testCase.defects && fixes.length > 0;
  const needsGrades = () =>
    artifact.findings.length > 0 && !wasCutShort(result) && (result.defects.length > 0 || !setup.onlyMatches);
  if (!isUnlabelled && !needsGrades()) return result;

  if (opened.request.policy.denyListUnknown) return { ...result, problem: DENY_LIST_UNKNOWN };

  const judge = await openJudge(opened, fixes, setup.judge);
  const failed = ({ reason }: { reason: string }) => ({
    ...result,
    problem: `judging: ${reason}`,
    interruption: wasCutShort(result) ? result.interruption : judge.interruption(),
  });
  if (isUnlabelled) {
    const diagnoses = await judge.diagnose();
    if ("failure" in diagnoses) return failed(diagnoses);
    result.diagnoses = diagnoses;
    result.defects = diagnoses.flatMap(({ defect }) => defect ?? []);
  }
  if (!needsGrades()) return result;
  const judgements = await judge.grade(artifact.findings, result.defects);
  return "failure" in judgements ? failed(judgements) : { ...result, judgements };
}
