import type { Artifact } from "@riffle/engine/artifact/artifact";
import { UNFINISHED_INDEX } from "@riffle/engine/context/index/snapshot";
import type { ForgeChange, ForgeReader } from "@riffle/platforms/forge";
import type { Attempt } from "@riffle/runtime/jobs/handler";
import { sendArtifact } from "@riffle/runtime/jobs/publish-job";
import { saveArtifact } from "@riffle/runtime/records/artifacts";
import { dailyAllowance } from "@riffle/runtime/records/budget";
import { changeSlot } from "@riffle/runtime/records/change";
import type { Mode } from "@riffle/runtime/records/mode";
import { markIndexPending } from "@riffle/runtime/records/pending";
import { readRecord } from "@riffle/runtime/records/record";
import { gateOf } from "@riffle/runtime/records/repositories";
import { isOpen } from "@riffle/runtime/records/run";
import { type CountingCache, storeCache } from "@riffle/runtime/store/cache";
import type { Log } from "@riffle/runtime/telemetry/log";
import { readCurrentChange } from "./current-change.ts";
import type { ReviewDependencies } from "./dependencies.ts";
import { countFeedback } from "./feedback.ts";
import { type ReviewStart, reviewForgeChange } from "./forge-review.ts";
import { nextStep } from "./next-step.ts";
import { type ChangeJob, RunTracker } from "./run-tracker.ts";
import { CLOSED, PAUSED, type Stop, TURNED_OFF, watchForStop } from "./stop.ts";
import { tiersFor } from "./trusted-policy.ts";
import { continueLater, handleFailure, renewalOf, waitOut } from "./waiting.ts";

interface ChangeJobContext {
  dependencies: ReviewDependencies;
  job: ChangeJob;
  attempt: Attempt;
  mode: Mode;
  tracker: RunTracker;
}

/** Whatever the event said, deals with the change as it stands now. */
export async function handleChangeJob(
  dependencies: ReviewDependencies,
  job: ChangeJob,
  attempt: Attempt,
  mode: Mode,
): Promise<void> {
  const { store, forges, clock } = dependencies;
  const record = await readRecord(store, changeSlot(job));
  let tracker: RunTracker | undefined;
  try {
    const forge = forges.open(job.repository, "read");
    const announced = job.type === "review" ? undefined : job.head;
    const change = await readCurrentChange(forge, { ...job, head: announced, sentAt: attempt.sentAt }, clock);
    tracker = new RunTracker(dependencies, job, record, change);
    await tracker.closeReplaced();
    await review({ dependencies, job, attempt, mode, tracker }, forge, change);
  } catch (error) {
    const head = isOpen(record.run) ? record.run.head : (job.head ?? record.run?.head);
    if (!tracker && head) tracker = new RunTracker(dependencies, job, record, head);
    if (!tracker) throw error;
    await handleFailure(dependencies, tracker, error, attempt);
  }
}

async function review(context: ChangeJobContext, forge: ForgeReader, change: ForgeChange): Promise<void> {
  const { dependencies, job, attempt, tracker } = context;
  const { store, budgets, clock } = dependencies;
  const { record, run, earlier } = tracker;
  const counting = { store, forge, change, clock, log: attempt.log };
  if (change.state === "closed") {
    if (job.type === "closed") await countFeedback(counting);
    if (isOpen(earlier)) return skip(context, CLOSED);
    attempt.log.info("review skipped", { reason: CLOSED.reason });
    if (isOpen(record.run)) return tracker.save({ type: "ended", status: "skipped", reason: CLOSED.reason });
    return tracker.leave();
  }

  const started = performance.now();
  const cache = storeCache(store, job.repository);
  const watch = watchForStop(dependencies, forge, { ...job, head: change.head });
  const result = await reviewForgeChange(forge, change, {
    policy: tiersFor(dependencies, forge),
    modelsFor: dependencies.modelsFor,
    others: dependencies,
    requested: run.requested !== undefined,
    approved: record.approvedHead === change.head,
    hold: record.paused ? PAUSED.reason : undefined,
    begin: (start) => begin(context, start),
    onHistory: (history) => countFeedback(counting, history),
    hadGate: () => gateOf(store, job.repository),
    request: {
      runId: run.id,
      tokenBudget: budgets.RIFFLE_REVIEW_TOKENS,
      afresh: record.afresh,
      focus: run.focus,
    },
    ports: {
      cache,
      allowance: dailyAllowance(store, job.repository, budgets, clock),
      signal: attempt.signal,
      stopReason: watch.stopReason,
    },
  });
  if (!result) return;
  if ("reason" in result) return skip(context, result, result.gate);

  const stop = result.interruption?.cause === "stopped" ? await watch.found() : undefined;
  // The sweep resumes it once Riffle is on again.
  if (stop === TURNED_OFF) return tracker.save({ type: "turned-off", now: clock.now() });
  if (!stop && (await putAside(context, result))) return;
  if (result.notes.includes(UNFINISHED_INDEX)) await markIndexPending(store, job.repository, clock.now());
  measureReview(attempt.log, result, cache, performance.now() - started);
  // A review that was stopped is stored too, so that a report shows what it cost.
  await saveArtifact(store, job, result);
  if (stop) return skip(context, stop);
  const renewal = renewalOf(job, result, clock.now());
  await tracker.save({ type: "reviewed", now: clock.now(), renewal });
  await sendArtifact(dependencies.publishQueue, job, run.id);
}

async function begin(context: ChangeJobContext, { inputs, gate, usesModel }: ReviewStart): Promise<boolean> {
  const { dependencies, job, attempt, mode, tracker } = context;
  const now = dependencies.clock.now();
  const step = nextStep({ job, isCommand: tracker.isCommand, earlier: tracker.earlier, inputs, mode, now });
  if (step !== "review") {
    attempt.log.info("review not repeated", { head: inputs.head, status: tracker.earlier?.status });
    if (step === "publish" && tracker.earlier)
      await sendArtifact(dependencies.publishQueue, job, tracker.earlier.id);
    await tracker.leave();
    return false;
  }
  const { waits, resumes } = tracker.run;
  await tracker.save({ type: "begun", now, inputs, gate });
  if (usesModel && waits + resumes === 0) await tracker.announce("running", "The review is under way.");
  return true;
}

async function putAside(
  { dependencies, attempt, tracker }: ChangeJobContext,
  { interruption }: Artifact,
): Promise<boolean> {
  if (interruption?.cause === "stopped") return continueLater(dependencies, tracker, attempt.log);
  if (interruption?.cause !== "throttled") return false;
  attempt.log.warn("model unavailable", { error: interruption.message });
  return waitOut(
    dependencies,
    tracker,
    { by: "model provider", retryAfterMs: interruption.retryAfterMs },
    attempt.log,
  );
}

async function skip(
  { job, attempt, tracker }: ChangeJobContext,
  { state, reason, waives }: Stop,
  gate?: boolean,
) {
  attempt.log.info("review skipped", { head: tracker.run.head, reason });
  const { earlier, isReviewed, isCommand } = tracker;
  const isStated =
    earlier?.status === "skipped" && earlier.reason === reason && tracker.run.status === "queued";
  if ((isReviewed && !waives) || (isStated && !isCommand && job.type !== "check-rerun"))
    return tracker.leave();
  await tracker.end(state, reason, gate);
}

export function measureReview(
  log: Log,
  artifact: Artifact,
  cache: CountingCache,
  milliseconds: number,
): void {
  const { runId, status, verdict, interruption, usage, findings } = artifact;
  log.info("review done", { runId, head: artifact.change.head, status, verdict, cause: interruption?.cause });
  if (interruption?.cause === "rejected") log.error("model rejected", { error: interruption.message });
  log.measure({
    Reviews: 1,
    ReviewMilliseconds: Math.round(milliseconds),
    ModelCalls: usage.modelCalls,
    InputTokens: usage.inputTokens,
    OutputTokens: usage.outputTokens,
    Findings: findings.filter(({ state }) => state !== "open").length,
    CacheHits: cache.counts.hits,
    CacheMisses: cache.counts.misses,
    Failures: interruption?.cause === "rejected" || status === "inconclusive" ? 1 : 0,
  });
}
