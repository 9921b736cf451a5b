import { GateOverride } from "@riffle/engine/lifecycle/marker";
import { digest } from "@riffle/engine/text/digest";
import { RepositoryRef } from "@riffle/platforms/event";
import type { ForgeChange } from "@riffle/platforms/forge";
import * as z from "zod";
import { prefixOf } from "../store/keys.ts";
import type { Store } from "../store/store.ts";
import { type RecordSlot, updateRecord } from "./record.ts";
import { Run, type RunEvent, transition } from "./run.ts";

export interface ChangeRef {
  repository: RepositoryRef;
  number: number;
}

const ChangeRecord = z.object({
  version: z.literal(1),
  repository: RepositoryRef,
  number: z.int(),
  run: Run.optional(),
  /** `sighting` of the change when it was last dealt with. */
  seen: z.string().optional(),
  /** The change's update time, on the forge's clock, when the sweep last read its comments. */
  heardUntil: z.number().optional(),
  /** What this change last concluded about a commit, for the other changes that share it. */
  check: z
    .object({
      head: z.string(),
      state: z.enum(["running", "success", "neutral", "failure", "skipped"]),
      title: z.string(),
      gate: z.boolean(),
    })
    .optional(),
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
  /** The masked words of recent `review <focus>` commands. */
  focuses: z.array(z.object({ deliveryId: z.string(), focus: z.string() })).optional(),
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

/** Differs whenever a webhook that starts a review should have arrived. */
export function sighting({ head, state, draft, labels, targetBranch }: ForgeChange): string {
  return digest(head, state, draft, labels.toSorted(), targetBranch).slice(0, 16);
}

export function withHandled(record: ChangeRecord, deliveryId: string): ChangeRecord {
  if (record.handled.includes(deliveryId)) return record;
  return { ...record, handled: [...record.handled, deliveryId].slice(-100) };
}

/** Tells a run what has happened, unless a later one has taken its place. */
export async function advance(
  store: Store,
  change: ChangeRef & { runId: string },
  event: RunEvent,
): Promise<void> {
  await updateRecord(store, changeSlot(change), (record) => {
    const run = record.run?.id === change.runId ? transition(record.run, event) : record.run;
    if (run === record.run) return record;
    // Clearing `seen` has the sweep queue another review.
    return { ...record, run, seen: event.type === "published" && event.again ? undefined : record.seen };
  });
}
