import type { Artifact } from "@riffle/engine/artifact/artifact";
import { PermanentError } from "@riffle/engine/errors";
import { ForbiddenError, type Forge } from "@riffle/platforms/forge";
import { createForges } from "@riffle/platforms/forges";
import { parseChangeUrl } from "@riffle/platforms/urls";
import { publishNotice } from "@riffle/publish/publish-notice";
import { publishReview } from "@riffle/publish/publish-review";
import { fromSettings } from "@riffle/review/dependencies";
import { reviewForgeChange } from "@riffle/review/forge-review";
import { tiersFor } from "@riffle/review/trusted-policy";
import { systemClock } from "@riffle/runtime/clock";
import { saveArtifact } from "@riffle/runtime/records/artifacts";
import { dailyAllowance } from "@riffle/runtime/records/budget";
import { forgeSettings } from "@riffle/runtime/settings/forges";
import { localFolders } from "@riffle/runtime/settings/local-folders";
import { storeCache } from "@riffle/runtime/store/cache";
import { diskStore } from "@riffle/runtime/store/disk";
import { tidy } from "../local/tidy.ts";
import { withRetries } from "./retries.ts";
import {
  type Invocation,
  NoReview,
  policyTiers,
  type Reviewed,
  startSession,
  Unreviewed,
} from "./session.ts";

const OUTCOMES = {
  published: "the review is posted",
  stale: "nothing was posted: the change has a newer commit",
  superseded: "nothing was posted: a later review is already there",
  closed: "nothing was posted: the change is closed",
};

/** The server's own review and publisher, with the local store in place of the bucket. */
export async function reviewUrl(url: string, invocation: Invocation): Promise<Reviewed> {
  const { environment, budgets, request, ports } = await startSession(invocation);
  const address = parseChangeUrl(url, environment);
  const { number } = address;
  const forges = createForges({ ...forgeSettings(environment), clock: systemClock });
  const ref = await withRetries(() => forges.find(address.forge, address.path));
  const posts = invocation.post && !invocation.dryRun;
  const store = diskStore(localFolders(process.env));
  const operator = fromSettings(environment);
  const { defaults = operator.policy.defaults, overrides } = policyTiers(invocation);

  const attempt = (approved: boolean, checksOnly: string | undefined) =>
    withRetries(async () => {
      const forge = forges.open(ref, "read");
      const change = await forge.readChange(number);
      const result = await reviewForgeChange(forge, change, {
        request: { ...request, checksOnly },
        ports: {
          ...ports,
          cache: storeCache(store, ref),
          allowance: dailyAllowance(store, ref, budgets, systemClock),
        },
        policy: tiersFor({ ...operator, forges, store }, forge).then((tiers) => ({
          ...tiers,
          defaults,
          overrides,
        })),
        modelsFor: operator.modelsFor,
        others: { ...operator, forges, store },
        requested: !invocation.automatic,
        howToAsk: "run the workflow, or a pipeline for the branch, by hand",
        approved,
        async begin(start) {
          invocation.approve?.({ ...start.inputs, policy: start.policy });
          return true;
        },
      });
      return { head: change.head, result };
    });

  let { head, result } = await attempt(!invocation.automatic, request.checksOnly);
  // No comment command reaches a CI job, so an outsider's change gets the free checks and does not wait for one.
  if (result && "state" in result && result.awaits === "approval") {
    ({ head, result } = await attempt(true, "the author has no write access (review.outsiders)"));
  }
  if (result && "state" in result) {
    const notice = { ...result, head };
    const target = { forge: forges.open(ref, "write"), number, clock: systemClock };
    if (posts) await withRetries(() => publishNotice(target, notice)).catch(explainRefusal);
    throw new (result.awaits && (result.gate || invocation.failOn) ? Unreviewed : NoReview)(result.reason);
  }
  if (!result) throw new PermanentError("the review was called off");

  const artifact = result;
  await saveArtifact(store, { repository: ref, number }, artifact);
  return {
    artifact,
    async afterwards() {
      const remark = posts ? await post(() => forges.open(ref, "write"), number, artifact) : undefined;
      await tidy(store, environment);
      return remark;
    },
  };
}

function post(open: () => Forge, number: number, artifact: Artifact): Promise<string> {
  return withRetries(() => publishReview({ forge: open(), number, clock: systemClock }, artifact)).then(
    ({ outcome }) => OUTCOMES[outcome],
    explainRefusal,
  );
}

function explainRefusal(error: unknown): string {
  if (error instanceof ForbiddenError)
    return `the token cannot post, so the review is only printed: ${error.message}`;
  throw error;
}
