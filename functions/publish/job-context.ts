import type { ChangeRecord } from "@riffle/runtime/records/change";
import type { Store } from "@riffle/runtime/store/store";
import type { Target } from "./converge.ts";

export interface JobContext extends Target {
  store: Store;
  record: ChangeRecord;
}

export function overrideFor({ record }: JobContext, head: string): ChangeRecord["gateOverride"] {
  return record.gateOverride?.head === head ? record.gateOverride : undefined;
}
