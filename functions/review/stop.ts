import type { ForgeReader } from "@riffle/platforms/forge";
import { SECOND } from "@riffle/runtime/clock";
import { type ChangeRef, changeSlot } from "@riffle/runtime/records/change";
import { readMode } from "@riffle/runtime/records/mode";
import { readRecord } from "@riffle/runtime/records/record";
import { REASONS } from "@riffle/runtime/records/run";
import type { ReviewDependencies } from "./dependencies.ts";

export interface Stop {
  state: "superseded" | "held" | "skipped" | "draft";
  reason: string;
  /** It takes the place of a review of the same head. */
  waives?: boolean;
}

export const PAUSED: Stop = { state: "held", reason: REASONS.paused };
/** A skip would pass the gate, and the change can be opened again with this head. */
export const CLOSED: Stop = { state: "held", reason: "The change is closed." };
export const NEWER_COMMIT: Stop = { state: "superseded", reason: REASONS.newerCommit };
export const TURNED_OFF: Stop = { state: "held", reason: "Riffle was turned off." };

const INTERVAL_MS = 10 * SECOND;

/** The event that makes a review pointless waits behind it in the queue, so the review has to ask. */
export function watchForStop(
  { store, clock }: ReviewDependencies,
  forge: ForgeReader,
  change: ChangeRef & { head: string },
) {
  let lookedAt = clock.now();
  let latest: Promise<Stop | undefined> = Promise.resolve(undefined);

  async function look(): Promise<Stop | undefined> {
    const [now, record, mode] = await Promise.all([
      forge.readChange(change.number),
      readRecord(store, changeSlot(change)),
      readMode(store, change.repository),
    ]);
    if (now.state === "closed") return { ...CLOSED, state: "superseded" };
    if (now.head !== change.head) return NEWER_COMMIT;
    if (record.paused && !record.run?.requested) return PAUSED;
    return mode === "off" ? TURNED_OFF : undefined;
  }

  return {
    /** What the looks so far have found. */
    found: () => latest,
    async stopReason(): Promise<string | undefined> {
      if (clock.now() - lookedAt >= INTERVAL_MS) {
        lookedAt = clock.now();
        // A look that fails is no reason to stop: publish checks all of this again.
        latest = latest.then((stop) => stop ?? look().catch(() => undefined));
      }
      return (await latest)?.reason;
    },
  };
}
