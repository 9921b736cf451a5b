import type { ConfigTiers } from "@riffle/engine/policy/resolve-config";
import type { Models } from "@riffle/engine/ports/model";
import type { ModelOverrides } from "@riffle/models/overrides";
import type { Forges } from "@riffle/platforms/forge";
import type { Clock } from "@riffle/runtime/clock";
import type { Queue } from "@riffle/runtime/queue/queue";
import type { PolicyAddress } from "@riffle/runtime/settings/policy-address";
import type { BudgetSettings } from "@riffle/runtime/settings/table";
import type { Store } from "@riffle/runtime/store/store";

export interface ReviewDependencies {
  forges: Forges;
  /** The operator's models, as far as a repository's `model` keys may vary them. Nothing when none is set. */
  modelsFor(overrides: ModelOverrides): Models | undefined;
  store: Store;
  reviewQueue: Queue;
  publishQueue: Queue;
  budgets: BudgetSettings;
  policy: Pick<ConfigTiers, "defaults" | "limits"> & { centralAddress?: PolicyAddress | undefined };
  /** The operator's groups of repositories that use one another's code. */
  related: string[][];
  clock: Clock;
}
