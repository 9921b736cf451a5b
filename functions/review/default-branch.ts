import { errorsIn } from "@riffle/engine/artifact/rules";
import { refreshHistory } from "@riffle/engine/context/history/read";
import { refreshSnapshot } from "@riffle/engine/context/index/open";
import { UNFINISHED_INDEX } from "@riffle/engine/context/index/snapshot";
import { fillSummaries } from "@riffle/engine/context/semantic/fill";
import { messageOf, PermanentError, RetryableError } from "@riffle/engine/errors";
import { loadPolicy } from "@riffle/engine/policy/load";
import { redactionSettings } from "@riffle/engine/policy/redaction";
import { isThrottle } from "@riffle/engine/ports/deferrable";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import type { RepositoryRef } from "@riffle/platforms/event";
import type { ForgeReader } from "@riffle/platforms/forge";
import type { Attempt } from "@riffle/runtime/jobs/handler";
import { dailyAllowance } from "@riffle/runtime/records/budget";
import { markIndexPending } from "@riffle/runtime/records/pending";
import { storeCache } from "@riffle/runtime/store/cache";
import type { ReviewDependencies } from "./dependencies.ts";
import { tiersFor } from "./trusted-policy.ts";

/** The default branch's tip, with its policy and the redaction that its index is kept behind. */
export async function openDefaultBranch(
  dependencies: Pick<ReviewDependencies, "policy" | "forges" | "store">,
  forge: ForgeReader,
) {
  const [commit, tiers] = await Promise.all([forge.readDefaultCommit(), tiersFor(dependencies, forge)]);
  const source = { repository: forge.repository, cache: storeCache(dependencies.store, forge.ref), commit };
  const policy = await loadPolicy({ ...tiers, ...source, changedPaths: [] });
  const { isDenied, mask } = createRedactor(redactionSettings(policy));
  return { ...source, policy, isDenied, mask };
}

/** Warms the cache for the changes that will start from the default branch's tip. */
export async function refreshRepository(
  dependencies: ReviewDependencies,
  ref: RepositoryRef,
  { signal, log, last }: Attempt,
): Promise<void> {
  const { store, forges, budgets, clock } = dependencies;
  try {
    const { policy, isDenied, mask, ...source } = await openDefaultBranch(
      dependencies,
      forges.open(ref, "read"),
    );
    const { cache } = source;
    const [snapshot] = await Promise.all([refreshSnapshot({ ...source, isDenied }), refreshHistory(source)]);
    if (snapshot.notes.includes(UNFINISHED_INDEX)) {
      log.info("index held up by the rate limit", { commit: source.commit });
      return await markIndexPending(store, ref, clock.now());
    }
    const models = dependencies.modelsFor(policy.config.model);
    const allowance = dailyAllowance(store, ref, budgets, clock);
    // The setting that cannot be read may be the deny list, and summaries would send every file to a model.
    const isPolicySound = errorsIn(policy.problems).length === 0;
    const filled =
      isPolicySound &&
      models?.embedder &&
      (await fillSummaries({ snapshot, cache, models, mask, allowance, signal }));
    log.info("index refreshed", { commit: source.commit, files: snapshot.paths.length, ...filled });
  } catch (error) {
    if (isThrottle(error)) return markIndexPending(store, ref, clock.now() + error.retryAfterMs);
    // A review builds what it finds missing, so a forge that keeps failing here is not worth a dead letter.
    if (!(error instanceof PermanentError || (error instanceof RetryableError && last))) throw error;
    log.warn("index not refreshed", { error: messageOf(error) });
  }
}
