import { PermanentError } from "@riffle/engine/errors";
import { loadPolicy } from "@riffle/engine/policy/load";
import type { GatedRepositories } from "@riffle/platforms/admin/diagnosis";
import type { ForgeName, RepositoryRef } from "@riffle/platforms/event";
import { createForges } from "@riffle/platforms/forges";
import { isRefusal } from "@riffle/platforms/http/failure";
import { fromSettings } from "@riffle/review/dependencies";
import { tiersFor } from "@riffle/review/trusted-policy";
import { DAY } from "@riffle/runtime/clock";
import { forgeSettings } from "@riffle/runtime/settings/forges";
import type { Deployment } from "../deployment.ts";

/** Each repository costs several requests, and GitLab.com may allow only 100 a minute. */
const MOST_READ = 10;

/** The connected repositories whose default branch sets a gate. Of many, only recently active ones are read. */
export async function findGated(
  { environment, store }: Deployment,
  forge: ForgeName,
): Promise<GatedRepositories> {
  const forges = createForges(forgeSettings(environment));
  const all = await forges.listRepositories(forge, new Date(0));
  const active =
    all.length > MOST_READ ? await forges.listRepositories(forge, new Date(Date.now() - 7 * DAY)) : all;
  const read = active.slice(0, MOST_READ);
  const gated: RepositoryRef[] = [];
  for (const ref of read) {
    const reader = forges.open(ref, "read");
    const commit = await reader.readDefaultCommit().catch((error: unknown) => {
      // An empty repository has no policy.
      if (error instanceof PermanentError && !isRefusal(error, 401, 403, 404)) return undefined;
      throw error;
    });
    if (!commit) continue;
    const { config } = await loadPolicy({
      ...(await tiersFor({ ...fromSettings(environment), forges, store }, reader)),
      repository: reader.repository,
      commit,
      changedPaths: [],
    });
    if (config.gate.failOn) gated.push(ref);
  }
  return { gated, unread: all.length - read.length };
}
