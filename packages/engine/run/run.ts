import { loadChange } from "../change/load.ts";
import { openSnapshot } from "../context/index/open.ts";
import type { Snapshot } from "../context/index/snapshot.ts";
import { PermanentError } from "../errors.ts";
import { MaskedCode } from "../findings/code.ts";
import { Gateway } from "../gateway/gateway.ts";
import { Meter } from "../gateway/meter.ts";
import { type Memo, readMemo } from "../plan/memo.ts";
import { activeSuppressions, type Suppression } from "../policy/memory.ts";
import type { Policy } from "../policy/policy.ts";
import { redactionSettings } from "../policy/redaction.ts";
import { createRedactor, type Redactor } from "../redaction/redactor.ts";
import type { ReviewPorts, ReviewRequest } from "../review-request.ts";

/** What every stage of one review works from. */
export interface Run {
  request: ReviewRequest;
  ports: ReviewPorts;
  startedAt: Date;
  policy: Policy;
  suppressions: Suppression[];
  redactor: Redactor;
  code: MaskedCode;
  tokenBudget: number;
  /** Why no model is asked. Set exactly when there is no `gateway`. */
  checksOnly: string | undefined;
  gateway: Gateway | undefined;
  memo: Memo | undefined;
  meter: Meter;
  stage<T>(name: string, work: () => Promise<T>): Promise<T>;
}

function emptySnapshot(notes: string[]): Snapshot {
  return {
    paths: [],
    has: () => false,
    blobOf: () => undefined,
    sizeOf: () => 0,
    filesWith: () => [],
    countWith: () => 0,
    read: async () => new Map(),
    complete: false,
    notes,
  };
}

async function snapshotOf(
  { diff }: ReviewRequest,
  { repository, cache }: ReviewPorts,
  { isDenied }: Redactor,
) {
  if (diff.files.length === 0) return emptySnapshot([]);
  try {
    return await openSnapshot({ repository, cache, commit: diff.head, near: diff.base, isDenied });
  } catch (error) {
    if (!(error instanceof PermanentError)) throw error;
    return emptySnapshot([`Only the changed files were read: ${error.message}`]);
  }
}

export async function startRun(request: ReviewRequest, ports: ReviewPorts): Promise<Run> {
  const startedAt = new Date();
  const { policy, changeId, runId } = request;
  const { models, cache } = ports;
  const meter = new Meter();
  const stage: Run["stage"] = (name, work) => {
    ports.onStage?.(name);
    return meter.time(name, work);
  };
  const redactor = createRedactor(redactionSettings(policy));
  const tokenBudget = Math.min(
    request.tokenBudget,
    policy.config.budget.tokensPerReview ?? request.tokenBudget,
  );
  const checksOnly = request.checksOnly ?? (models ? undefined : "no model is configured");
  const progress = { cache, runId, scope: `${changeId} ${request.afresh ?? ""}` };
  const gateway =
    models && !checksOnly
      ? new Gateway({ ...ports, models, mask: redactor.mask, tokenBudget, progress, meter })
      : undefined;

  const change = await stage("change", () => loadChange(request.diff, ports.repository));
  const code = new MaskedCode(
    change,
    await stage("index", () => snapshotOf(request, ports, redactor)),
    redactor,
  );
  const memo = gateway && (await readMemo(cache, changeId));
  const suppressions = activeSuppressions(policy, startedAt);
  return {
    request,
    ports,
    startedAt,
    policy,
    suppressions,
    redactor,
    code,
    tokenBudget,
    checksOnly,
    gateway,
    memo,
    meter,
    stage,
  };
}
