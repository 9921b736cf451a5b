import { GateOverride } from "@riffle/engine/lifecycle/marker";
import { digest } from "@riffle/engine/text/digest";
import { RepositoryRef } from "@riffle/platforms/event";
import type { ForgeChange } from "@riffle/platforms/forge";
import * as z from "zod";
import { prefixOf } from "../store/keys.ts";
import type { Store } from "../store/store.ts";
import { type RecordSlot, updateRecord } from "./record.ts";

export interface ChangeRef {
  repository: RepositoryRef;
  number: number;
}

/** A review is repeated only when one of these differs. */
const ReviewInputs = z.object({ head: z.string(), base: z.string(), policy: z.string() });
export type ReviewInputs = z.infer<typeof ReviewInputs>;

/** The latest work on a change. Times are milliseconds since the epoch. */
const Run = z.object({
  id: z.string(),
  deliveryId: z.string(),
  head: z.string(),
  status: z.enum([
    "queued",
    "reviewing",
    "waiting",
    "publishing",
    "published",
    "withheld",
    "superseded",
    "skipped",
    "failed",
  ]),
  reason: z.string().optional(),
  startedAt: z.number(),
  /** Starts since the last orderly end. A crash counts. */
  attempts: z.int(),
  /** Times that it waited out a throttle, and times that it went on after a time limit or a restart. */
  waits: z.int(),
  resumes: z.int(),
  /** The sweep found it overdue once, and queued it again. */
  revived: z.boolean().optional(),
  /** Past this, a run that is not over is overdue. */
  deadline: z.number().optional(),
  notBefore: z.number().optional(),
  inputs: ReviewInputs.optional(),
  /** The team has set `gate.failOn`. */
  gate: z.boolean(),
  /** A daily budget cut it short, and renews then. `renewals` counts the days on which the review went on. */
  renewsAt: z.number().optional(),
  renewals: z.int().optional(),
  /** A person asked for it. */
  requested: z.enum(["review", "full-review"]).optional(),
});
export type Run = z.infer<typeof Run>;

const ChangeRecord = z.object({
  version: z.literal(1),
  repository: RepositoryRef,
  number: z.int(),
  run: Run.optional(),
  published: ReviewInputs.extend({ runId: z.string() }).optional(),
  /** `sighting` of the change when it was last dealt with. */
  seen: z.string().optional(),
  /** The change's update time, on the forge's clock, when the sweep last read its comments. */
  heardUntil: z.number().optional(),
  /** The check that shows as running on the forge. */
  runningCheck: z.object({ head: z.string(), gate: z.boolean() }).optional(),
  paused: z.boolean(),
  /** When the last `pause` or `resume` was written. An older one that arrives later changes nothing. */
  steeredAt: z.number().optional(),
  gateOverride: GateOverride.optional(),
  /** The head of an outsider's change for which a member asked for a review. */
  approvedHead: z.string().optional(),
  /** The last `full review`. Later reviews build on its results and not on older ones. */
  afresh: z.string().optional(),
  /** Recent deliveries whose request was carried out, so that a redelivery does not repeat it. */
  handled: z.array(z.string()),
});
export type ChangeRecord = z.infer<typeof ChangeRecord>;

export function changeSlot({ repository, number }: ChangeRef): RecordSlot<ChangeRecord> {
  return {
    key: `${prefixOf("state", repository)}changes/${number}.json`,
    schema: ChangeRecord,
    initial: { version: 1, repository, number, paused: false, handled: [] },
  };
}

export function isOver({ status }: Run): boolean {
  return status !== "queued" && status !== "reviewing" && status !== "waiting" && status !== "publishing";
}

/** Differs whenever a webhook that starts a review should have arrived. */
export function sighting({ head, state, draft, labels, targetBranch }: ForgeChange): string {
  return digest(head, state, draft, labels.toSorted(), targetBranch).slice(0, 16);
}

export function withHandled(record: ChangeRecord, deliveryId: string): ChangeRecord {
  if (record.handled.includes(deliveryId)) return record;
  return { ...record, handled: [...record.handled, deliveryId].slice(-100) };
}

/**
 * Ends a run, unless a later one has taken its place. `withheld`: the mode forbids posting. `superseded`: the
 * head moved or the change closed, and the sweep looks again in case that webhook was lost.
 */
export async function endRun(
  store: Store,
  job: ChangeRef & { runId: string },
  status: "withheld" | "superseded" | "skipped" | "failed",
  reason: string,
): Promise<void> {
  await updateRecord(store, changeSlot(job), (record) =>
    record.run?.id === job.runId && !isOver(record.run)
      ? { ...record, run: { ...record.run, status, reason } }
      : record,
  );
}

/** For publish to call after its last write to the forge. `again` has the sweep ask for another review. */
export async function markPublished(
  store: Store,
  job: ChangeRef & { runId: string },
  inputs: ReviewInputs,
  again = false,
): Promise<void> {
  await updateRecord(store, changeSlot(job), (record) => ({
    ...record,
    published: { ...inputs, runId: job.runId },
    seen: again ? undefined : record.seen,
    run:
      record.run?.id === job.runId
        ? {
            ...record.run,
            status: "published" as const,
            reason: undefined,
            inputs: again ? undefined : record.run.inputs,
          }
        : record.run,
  }));
}
