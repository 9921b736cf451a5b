import { basename } from "node:path";
import { openSnapshot } from "@riffle/engine/context/index/open";
import { messageOf } from "@riffle/engine/errors";
import type { Policy } from "@riffle/engine/policy/policy";
import { redactionSettings } from "@riffle/engine/policy/redaction";
import type { Allowance } from "@riffle/engine/ports/allowance";
import type { Models } from "@riffle/engine/ports/model";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { review } from "@riffle/engine/review";
import { digest } from "@riffle/engine/text/digest";
import type { ModelSettings } from "@riffle/models/settings";
import { systemClock } from "@riffle/runtime/clock";
import { saveArtifact } from "@riffle/runtime/records/artifacts";
import { dailyAllowance } from "@riffle/runtime/records/budget";
import { readRecord, updateRecord } from "@riffle/runtime/records/record";
import { tidy } from "../local/tidy.ts";
import { openAlso } from "./also.ts";
import { type LocalChange, openLocalChange } from "./local-change.ts";
import { branchSlot, remember } from "./remembered.ts";
import { type Invocation, type Reviewed, startSession } from "./session.ts";

export async function reviewLocally(path: string, invocation: Invocation): Promise<Reviewed> {
  const [session, change] = await Promise.all([startSession(invocation), openLocalChange(path, invocation)]);
  const { root, store, repo, cache, repository, diff, policy } = change;
  const surroundings = { repositories: await openAlso(invocation.also ?? [], root) };
  invocation.approve?.({ ...diff, policy });

  // A patch belongs to no branch and the index is only a part of one: they have no earlier findings, and leave none.
  const oneOff = invocation.staged ? "staged" : invocation.diff !== undefined && "patch";
  const name = oneOff ? `${oneOff} ${diff.head.slice(0, 12)}` : (diff.branch ?? invocation.head ?? "HEAD");
  const number = `${name
    .replace(/[^\w-]/g, "-")
    .replace(/^-/, "_")
    .slice(0, 60)}-${digest(name).slice(0, 8)}`;
  const slot = branchSlot(repo, number);
  const { earlier, lastReviewedHead } = await readRecord(store, slot);

  const models = session.settings && (await modelsFor(session.settings, policy));
  const allowance = dailyAllowance(store, repo, session.budgets, systemClock);
  const artifact = await review(
    {
      ...session.request,
      changeId: `${basename(root)}:${name}`,
      diff,
      policy,
      earlier,
      lastReviewedHead,
      surroundings,
    },
    { ...session.ports, repository, cache, models, allowance },
  );
  await saveArtifact(store, { repository: repo, number }, artifact);
  const isRemembered = !invocation.dryRun && !oneOff && !invocation.only;
  if (isRemembered) await updateRecord(store, slot, (last) => remember(artifact, last));

  const summarizes = models?.embedder && isRemembered && artifact.status === "complete";
  return {
    artifact,
    stagedApart: change.stagedApart,
    guessedBase: invocation.base === undefined && !oneOff ? change.baseName : undefined,
    async afterwards() {
      await tidy(store, session.environment);
      return summarizes ? summarize(change, models, allowance) : undefined;
    },
  };
}

/** On the user's own machine, the configuration may name any model unless `RIFFLE_ALLOWED_MODELS` is set. */
async function modelsFor(settings: ModelSettings, { config }: Policy): Promise<Models> {
  const { createModels } = await import("@riffle/models/create");
  return createModels({ ...settings, allowedNames: settings.allowedNames ?? ["*"] }, config.model);
}

/** Feeds the search by meaning for later reviews. This review stands whatever happens here. */
async function summarize(
  { repository, cache, diff, policy }: LocalChange,
  models: Models,
  allowance: Allowance,
) {
  const { fillSummaries } = await import("@riffle/engine/context/semantic/fill");
  const { mask, isDenied } = createRedactor(redactionSettings(policy));
  try {
    const snapshot = await openSnapshot({ repository, cache, commit: diff.head, near: diff.base, isDenied });
    const first = diff.files.map(({ path }) => path);
    const { summarized, remaining } = await fillSummaries({
      snapshot,
      cache,
      models,
      mask,
      allowance,
      first,
    });
    return summarized > 0
      ? `summaries for the search by meaning: ${summarized} new, ${remaining} to go`
      : undefined;
  } catch (error) {
    return `the summaries for the search by meaning were not updated: ${messageOf(error)}`;
  }
}
