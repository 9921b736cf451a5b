import type { ForgeChange } from "@riffle/platforms/forge";
import { type StatusJob, sendPublishJob } from "@riffle/runtime/jobs/publish-job";
import type { ReviewJob } from "@riffle/runtime/jobs/review-job";
import {
  type ChangeRecord,
  changeSlot,
  isOver,
  type Run,
  sighting,
  withHandled,
} from "@riffle/runtime/records/change";
import { markPending } from "@riffle/runtime/records/pending";
import { updateRecord } from "@riffle/runtime/records/record";
import { gateOf, rememberRepository } from "@riffle/runtime/records/repositories";
import { newRun, statusJob } from "@riffle/runtime/records/run";
import type { ReviewDependencies } from "./dependencies.ts";
import { NEWER_COMMIT } from "./stop.ts";

export type ChangeJob = Exclude<ReviewJob, { type: "comment" | "merge-queue" | "default-branch-push" }>;

/** One job's run on one head: the run that was left unfinished there, or a new one. Nothing is written until `save`. */
export class RunTracker {
  run: Run;
  /** The record as the job found it, with what the job's own command adds. */
  readonly record: ChangeRecord;
  /** The run that the job found, if that was on the same head. */
  readonly earlier: Run | undefined;
  /** The job is a member's command that has not been carried out yet. */
  readonly isCommand: boolean;
  readonly #dependencies: ReviewDependencies;
  readonly #job: ChangeJob;
  readonly #apply: (record: ChangeRecord) => ChangeRecord;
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
    const goesOn = earlier && !isOver(earlier) && earlier.status !== "publishing";
    const isRenewal = job.type === "review" && job.cause === "renewal";
    const carried = goesOn || isRenewal || earlier?.status === "failed" ? earlier?.requested : undefined;
    const run = goesOn ? earlier : newRun(job.deliveryId, head, dependencies.clock.now());
    this.run = { ...run, requested: command ?? carried };
    this.earlier = earlier;
    this.isCommand = command !== undefined;
    this.#dependencies = dependencies;
    this.#job = job;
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
    const status = this.earlier?.status;
    return !this.#saved && !this.isCommand && (status === "published" || status === "publishing");
  }

  /** Notes that the change was looked at, and leaves its run alone. */
  async leave(): Promise<void> {
    const { seen } = this.record;
    await this.#update((record) => (record.seen === seen ? record : { ...record, seen }));
  }

  async save(fields: Partial<Run>): Promise<void> {
    this.run = { ...this.run, ...fields };
    const { run } = this;
    if (this.#saved) {
      await this.#update((record) =>
        record.run?.id === run.id ? { ...record, run: { ...record.run, ...fields } } : record,
      );
      return;
    }
    const { store, clock } = this.#dependencies;
    const previous = this.record.run;
    await Promise.all([
      previous?.id !== run.id && !isOver(run) && markPending(store, this.#job, clock.now()),
      rememberRepository(store, this.#job.repository, clock.now(), fields.gate),
    ]);
    await this.#update((record) => ({ ...this.#apply(record), run }));
    this.#saved = true;
  }

  /** Finishes the check of an older head whose run this one replaces. Call it before anything else is sent. */
  async closeReplaced(): Promise<void> {
    const previous = this.record.run;
    if (!previous || this.earlier || isOver(previous) || previous.status === "queued") return;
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
    fields: Partial<Run> & { reason: string },
    gate?: boolean,
  ): Promise<void> {
    if (!this.#saved)
      await this.save({
        gate: gate ?? (await gateOf(this.#dependencies.store, this.#job.repository, this.run)),
      });
    await this.announce(state, fields.reason);
    await this.save(fields);
  }

  end(state: "skipped" | "held" | "superseded" | "failed", reason: string, gate?: boolean): Promise<void> {
    return this.conclude(
      state,
      { status: state === "held" ? "skipped" : state, reason, notBefore: undefined },
      gate,
    );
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

/** With the head in doubt the sweep should look once more, but not after its own job, or it would loop. */
function unconfirmed(job: ChangeJob, { seen }: ChangeRecord): string | undefined {
  return job.type === "review" && job.cause === "sweep" ? seen : undefined;
}
