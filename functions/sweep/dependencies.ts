import type { ForgeName } from "@riffle/platforms/event";
import type { Forges } from "@riffle/platforms/forge";
import type { Clock } from "@riffle/runtime/clock";
import type { Queue } from "@riffle/runtime/queue/queue";
import type { Store } from "@riffle/runtime/store/store";
import type { Log } from "@riffle/runtime/telemetry/log";

export interface SweepDependencies {
  forges: Forges;
  /** The configured forges whose credentials cannot list every connected repository. */
  tokenForges: ForgeName[];
  store: Store;
  reviewQueue: Queue;
  publishQueue: Queue;
  clock: Clock;
  log: Log;
}
