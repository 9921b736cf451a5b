import { RepositoryRef } from "@riffle/platforms/event";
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
    ...(["queued", "reviewing", "waiting", "publishing"] as const),
    ...(["published", "withheld", "skipped", "failed"] as const),
  ]),
  reason: z.string().optional(),
  startedAt: z.number(),
  /** Starts since the last orderly end. A crash counts. */
  attempts: z.int(),
  /** Times that it was put aside to wait. */
  waits: z.int(),
  /** Past this, a run that is not over is overdue. */
  deadline: z.number().optional(),
  notBefore: z.number().optional(),
  inputs: ReviewInputs.optional(),
  /** The team has set `gate.failOn`. */
  gate: z.boolean(),
  /** A person asked for it. */
  requested: z.enum(["review", "full-review"]).optional(),
  /** Spent before it was put aside. */
  spent: z
    .object({
      modelCalls: z.int(),
      inputTokens: z.int(),
      outputTokens: z.int(),
      cachedTokens: z.int(),
      dollars: z.number().optional(),
    })
    .optional(),
});
export type Run = z.infer<typeof Run>;

const ChangeRecord = z.object({
  version: z.literal(1),
  repository: RepositoryRef,
  number: z.int(),
  run: Run.optional(),
  published: ReviewInputs.extend({ runId: z.string() }).optional(),
  paused: z.boolean(),
  /** A member lifted the gate for this head. */
  gateOverride: z.object({ head: z.string(), by: z.string(), reason: z.string() }).optional(),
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
  return status === "published" || status === "withheld" || status === "skipped" || status === "failed";
}

export function withHandled(record: ChangeRecord, deliveryId: string): ChangeRecord {
  if (record.handled.includes(deliveryId)) return record;
  return { ...record, handled: [...record.handled, deliveryId].slice(-100) };
}

/** Ends a run, unless a later one has taken its place. */
export async function endRun(
  store: Store,
  job: ChangeRef & { runId: string },
  status: "withheld" | "skipped" | "failed",
  reason: string,
): Promise<void> {
  await updateRecord(store, changeSlot(job), (record) =>
    record.run?.id === job.runId && !isOver(record.run)
      ? { ...record, run: { ...record.run, status, reason } }
      : record,
  );
}

/** For publish to call after its last write to the forge. */
export async function markPublished(
  store: Store,
  job: ChangeRef & { runId: string },
  inputs: ReviewInputs,
): Promise<void> {
  await updateRecord(store, changeSlot(job), (record) => ({
    ...record,
    published: { ...inputs, runId: job.runId },
    run:
      record.run?.id === job.runId ? { ...record.run, status: "published", reason: undefined } : record.run,
  }));
}
