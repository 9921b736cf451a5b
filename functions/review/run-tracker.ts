import type { ForgeChange } from "@riffle/platforms/forge";
import { type StatusJob, sendPublishJob, statusJob } from "@riffle/runtime/jobs/publish-job";
import type { ReviewJob } from "@riffle/runtime/jobs/review-job";
import {
  advance,
  type ChangeRecord,
  changeSlot,
  sighting,
  withHandled,
} from "@riffle/runtime/records/change";
import { markPending } from "@riffle/runtime/records/pending";
import { updateRecord } from "@riffle/runtime/records/record";
import { gateOf, rememberRepository } from "@riffle/runtime/records/repositories";
import {
  hasReview,
  isOpen,
  newRun,
  type OpenRun,
  type Run,
  type RunEvent,
  transition,
} from "@riffle/runtime/records/run";
import type { ReviewDependencies } from "./dependencies.ts";
import { NEWER_COMMIT, type Stop } from "./stop.ts";

export type ChangeJob = Exclude<
  ReviewJob,
  { type: "comment" | "pipeline" | "merge-queue" | "default-branch-push" }
>;

/** One job's run on one head: the run that was left unfinished there, or a new one. Nothing is written until `save`. */
export class RunTracker {
  /** The run's latest open state. It is kept when the run ends. */
  run: OpenRun;
  /** The record as the job found it, with what the job's own command adds. */
  readonly record: ChangeRecord;
  /** The run that the job found, if that was on the same head. */
  readonly earlier: Run | undefined;
  /** The job is a member's command that has not been carried out yet. */
  readonly isCommand: boolean;
  readonly #dependencies: ReviewDependencies;
  readonly #job: ChangeJob;
  readonly #apply: (record: ChangeRecord) => ChangeRecord;
  readonly #seenBefore: string | undefined;
  #saved = false;

  /** `change` is only a head when the forge could not be read. */
  constructor(
    dependencies: ReviewDependencies,
    job: ChangeJob,
    found: ChangeRecord,
    change: ForgeChange | string,
  ) {
    const head = typeof change === "string" ? change : change.head;
    const command = commandOf(job, found);
    const earlier = found.run?.head === head ? found.run : undefined;
    const goesOn = isOpen(earlier) && earlier.status !== "publishing";
    const isRenewal = job.type === "review" && job.cause === "renewal";
    const carried = goesOn || isRenewal || earlier?.status === "failed" ? earlier : undefined;
    const asked = command && found.focuses?.find(({ deliveryId }) => deliveryId === job.deliveryId);
    const run = goesOn ? earlier : newRun(job.deliveryId, head, dependencies.clock.now());
    this.run = { ...run, requested: command ?? carried?.requested, focus: asked?.focus ?? carried?.focus };
    this.earlier = earlier;
    this.isCommand = command !== undefined;
    this.#dependencies = dependencies;
    this.#job = job;
    this.#seenBefore = found.seen;
    this.#apply = (record) => ({
      ...(command ? withHandled(record, requestId(job)) : record),
      repository: job.repository,
      seen: typeof change === "string" ? unconfirmed(job, record) : sighting(change),
      approvedHead: command ? (job.head ?? head) : record.approvedHead,
      afresh: command === "full-review" ? job.deliveryId : record.afresh,
    });
    this.record = this.#apply(found);
  }

  /** A review of this head stands or is on its way, and a skip or a failure must not cover it up. */
  get isReviewed(): boolean {
    return !this.#saved && !this.isCommand && hasReview(this.earlier);
  }

  /** Notes that the change was looked at, and leaves its run alone. */
  async leave(): Promise<void> {
    const { seen, check, repository, number } = this.record;
    const { head } = this.run;
    const { deliveryId } = this.#job;
    // It may have been closed or opened again, and other changes may share its commit.
    if (seen !== this.#seenBefore && (check?.head !== head || check.state === "failure"))
      await sendPublishJob(this.#dependencies.publishQueue, {
        type: "check",
        deliveryId,
        repository,
        number,
        head,
      });
    await this.#update((record) => (record.seen === seen ? record : { ...record, seen }));
  }

  async save(event?: RunEvent): Promise<void> {
    const { store, clock } = this.#dependencies;
    const run = event ? transition(this.run, event) : this.run;
    if (isOpen(run)) this.run = run;
    if (this.#saved) return event && advance(store, { ...this.#job, runId: run.id }, event);
    await Promise.all([
      this.record.run?.id !== run.id && isOpen(run) && markPending(store, this.#job, clock.now()),
      rememberRepository(
        store,
        this.#job.repository,
        clock.now(),
        event?.type === "ended" ? undefined : run.gate,
      ),
    ]);
    await this.#update((record) => ({ ...this.#apply(record), run }));
    this.#saved = true;
  }

  /** Finishes the check of an older head whose run this one replaces. Call it before anything else is sent. */
  async closeReplaced(): Promise<void> {
    const previous = this.record.run;
    if (this.earlier || !isOpen(previous) || previous.status === "queued") return;
    await this.announce("superseded", NEWER_COMMIT.reason, previous);
  }

  announce(state: StatusJob["state"], reason: string, run = this.run): Promise<void> {
    return sendPublishJob(this.#dependencies.publishQueue, statusJob(this.#job, run, state, reason));
  }

  /**
   * Tells the forge how this job ended. The run is on record before the notice, or publish would take the
   * notice for an old one, and it ends after it, so that a crash between the two leaves it open.
   */
  async conclude(
    state: StatusJob["state"],
    event: RunEvent & { reason: string },
    gate?: boolean,
  ): Promise<void> {
    if (!this.#saved) {
      this.run = {
        ...this.run,
        gate: gate ?? (await gateOf(this.#dependencies.store, this.#job.repository, this.run)),
      };
      await this.save();
    }
    await this.announce(state, event.reason);
    await this.save(event);
  }

  end(state: Stop["state"] | "failed", reason: string, gate?: boolean): Promise<void> {
    const status = state === "held" || state === "draft" ? "skipped" : state;
    return this.conclude(state, { type: "ended", status, reason }, gate);
  }

  #update(change: (record: ChangeRecord) => ChangeRecord): Promise<ChangeRecord> {
    return updateRecord(this.#dependencies.store, changeSlot(this.#job), change);
  }
}

function requestId({ deliveryId }: ChangeJob): string {
  return `review:${deliveryId}`;
}

function commandOf(job: ChangeJob, { handled }: ChangeRecord): Run["requested"] {
  if (job.type !== "review" || handled.includes(requestId(job))) return undefined;
  return job.cause === "review" || job.cause === "full-review" ? job.cause : undefined;
}

/** For a change that could not be read: clearing `seen` has the sweep try it, unless this job was that try. */
function unconfirmed(job: ChangeJob, { seen }: ChangeRecord): string | undefined {
  return job.type === "review" && job.cause === "sweep" ? seen : undefined;
}
