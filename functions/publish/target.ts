import type { Forge } from "@riffle/platforms/forge";
import type { Clock } from "@riffle/runtime/clock";
import type { ChangeRecord } from "@riffle/runtime/records/change";
import type { Store } from "@riffle/runtime/store/store";

/** The change that a job writes to. The command line posts with no store, and so with no record. */
export interface Target {
  forge: Forge;
  number: number;
  clock: Clock;
  store?: Store | undefined;
  /** As the job found it. */
  record?: ChangeRecord | undefined;
}

export interface JobTarget extends Target {
  store: Store;
  record: ChangeRecord;
}

export function overrideFor({ record }: Target, head: string): ChangeRecord["gateOverride"] {
  return record?.gateOverride?.head === head ? record.gateOverride : undefined;
}
