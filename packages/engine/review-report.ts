import { ARTIFACT_VERSION, Artifact } from "./artifact/artifact.ts";
import { isUnfinished } from "./artifact/rules.ts";
import type { MaskedCode } from "./code/masked-code.ts";
import { decide } from "./gate/gate.ts";
import type { readIntent } from "./intent/read.ts";
import type { FileResult } from "./reuse/memo.ts";
import type { ReviewRequest } from "./review-request.ts";
import type { accountFor } from "./reviewers/coverage.ts";
import { mergeRequirements } from "./reviewers/requirements.ts";
import type { decideOutcomes } from "./tracking/outcomes.ts";

const MAX_OMITTED_CONTEXT = 30;

/** The artifact's fields that a stage hands over as they are. */
type RecordedField =
  | "createdAt"
  | "interruption"
  | "summary"
  | "walkthrough"
  | "focus"
  | "model"
  | "policy"
  | "plan"
  | "candidates"
  | "context"
  | "omittedContext"
  | "notes"
  | "usage"
  | "estimate";

interface Concluded {
  account: ReturnType<typeof accountFor>;
  outcomes: Awaited<ReturnType<typeof decideOutcomes>>;
  /** Of every file that was read, now or by the review that is reused. */
  results: readonly FileResult[];
  intent: ReturnType<typeof readIntent>;
}

/** Has the gate decide, and writes a review down with every text masked. */
export function artifactOf(
  { changeId, runId, url, diff, only, checksSuffice }: ReviewRequest,
  { account, outcomes, results, intent }: Concluded,
  recorded: { [Field in RecordedField]: Artifact[Field] },
  code: MaskedCode,
): Artifact {
  const { mask } = code;
  const problems = recorded.policy.problems.map((problem) => ({
    ...problem,
    message: mask(problem.message),
  }));
  const result = {
    ...account,
    ...outcomes,
    ...recorded,
    checksSuffice,
    policy: { ...recorded.policy, problems },
  };
  const order = new Map(diff.files.map(({ path }, index) => [path, index]));
  // Parsing strips all that the stages added for their own use, such as the snippets' text.
  const artifact = Artifact.parse({
    ...result,
    ...decide(result),
    version: ARTIFACT_VERSION,
    runId,
    change: { id: changeId, title: mask(diff.title), url, base: diff.base, head: diff.head },
    interruption: isUnfinished(account.status) ? recorded.interruption : undefined,
    only,
    questions: results.flatMap(({ questions }) => questions),
    intent: intent && {
      ...intent.report,
      contradictions: results.flatMap(({ contradictions }) => contradictions),
    },
    requirements: mergeRequirements(
      results.flatMap(({ requirements }) => requirements),
      outcomes,
      code,
    ),
    attachments: code.attachments.records,
    coverage: account.coverage.toSorted((a, b) => (order.get(a.path) ?? 0) - (order.get(b.path) ?? 0)),
    omittedContext: recorded.omittedContext.slice(0, MAX_OMITTED_CONTEXT),
    redaction: {
      hits: code.redactor.hits(),
      deniedPaths: diff.files.map(({ path }) => path).filter((path) => code.isDenied(path)),
    },
    notes: [...code.snapshot.notes, ...recorded.notes, ...new Set(code.attachments.notes)].map(mask),
  } satisfies Record<keyof Omit<Artifact, "statusReason">, unknown>);
  return Artifact.parse(code.paths.maskAll(artifact));
}
