import { randomUUID } from "node:crypto";
import { byForge, ForgeName, type RepositoryRef } from "@riffle/platforms/event";
import type { ForgeChange } from "@riffle/platforms/forge";
import { DAY, MINUTE } from "@riffle/runtime/clock";
import { sendReviewJob } from "@riffle/runtime/jobs/review-job";
import { type ChangeRecord, changeSlot, sighting } from "@riffle/runtime/records/change";
import { readMode } from "@riffle/runtime/records/mode";
import { markPending } from "@riffle/runtime/records/pending";
import { readRecord, updateRecord } from "@riffle/runtime/records/record";
import { knownRepositories } from "@riffle/runtime/records/repositories";
import { isOpen, newRun } from "@riffle/runtime/records/run";
import { SWEEP_SLOT } from "@riffle/runtime/records/sweep";
import type { SweepDependencies } from "./dependencies.ts";
import { forEach } from "./each.ts";
import { enqueueUnheard } from "./unheard.ts";

const MIN_INTERVAL_MS = 4 * MINUTE;
/** A younger change's webhook may still be on its way. */
const GRACE_MS = 2 * MINUTE;
/** Covers forges whose lists trail their changes, and runs that were still open at the last sweep. */
const OVERLAP_MS = 120 * MINUTE;
const LONGEST_CATCH_UP_MS = 7 * DAY;
/** A repository that has sent nothing for this long may be deleted or disconnected. */
const QUIET_AFTER_MS = 30 * DAY;

/** Enqueues the open changes whose present state no job has dealt with, and their new comments. */
export async function enqueueMissed(dependencies: SweepDependencies, signal?: AbortSignal): Promise<void> {
  const { store, clock } = dependencies;
  const now = clock.now();
  const { since, triedAt = 0, sweptAt } = await readRecord(store, SWEEP_SLOT);
  if (now - triedAt < MIN_INTERVAL_MS) return;
  const isIdle = since === undefined || (await readMode(store)) === "off";
  await updateRecord(store, SWEEP_SLOT, (record) => ({
    ...record,
    since: since ?? now,
    triedAt: now,
    sweptAt: isIdle ? byForge(() => now) : record.sweptAt,
  }));
  if (isIdle) return;

  // Side by side, each from its own last success, so that one forge's outage does not hold up the other.
  const log = (forge: ForgeName) => dependencies.log.with({ forge });
  await forEach(ForgeName.options, { log, signal }, async (forge) => {
    const after = new Date(Math.max(since, sweptAt[forge] - OVERLAP_MS, now - LONGEST_CATCH_UP_MS));
    const complete = await forEach(
      await repositoriesToSweep(dependencies, forge, after),
      { log: ({ path }) => log(forge).with({ repository: path }), signal },
      (repository) => sweepRepository(dependencies, repository, after),
    );
    if (complete)
      await updateRecord(store, SWEEP_SLOT, (record) => ({
        ...record,
        sweptAt: { ...record.sweptAt, [forge]: now },
      }));
  });
}

/** Only an App can list what is connected to it. For a token, the webhooks that have arrived add to the list. */
async function repositoriesToSweep(
  { forges, store, tokenForges }: SweepDependencies,
  forge: ForgeName,
  after: Date,
) {
  const lists = await Promise.all([
    tokenForges.includes(forge) ? knownRepositories(store, forge, after.getTime() - QUIET_AFTER_MS) : [],
    forges.listRepositories(forge, after),
  ]);
  return [...new Map(lists.flat().map((ref) => [ref.id, ref])).values()];
}

async function sweepRepository(dependencies: SweepDependencies, repository: RepositoryRef, after: Date) {
  const { store, clock, forges } = dependencies;
  if ((await readMode(store, repository)) === "off") return;
  const forge = forges.open(repository, "read");
  const listed = await forge.listOpenChanges(after);
  const settled = listed.filter(({ updatedAt }) => clock.now() - Date.parse(updatedAt) >= GRACE_MS);
  for (const change of settled) await recover(dependencies, repository, change);
  for (const change of settled) await enqueueUnheard(dependencies, forge, change, after);
}

function isMissed({ run, seen }: ChangeRecord, change: ForgeChange): boolean {
  if (isOpen(run)) return false;
  return seen !== sighting(change) || run?.status === "superseded";
}

async function recover(dependencies: SweepDependencies, repository: RepositoryRef, change: ForgeChange) {
  const { store, clock, reviewQueue, log } = dependencies;
  const { number, head } = change;
  const slot = changeSlot({ repository, number });
  const before = await readRecord(store, slot);
  if (!isMissed(before, change)) return;

  const deliveryId = `sweep-${randomUUID()}`;
  await sendReviewJob(reviewQueue, { type: "review", cause: "sweep", deliveryId, repository, number, head });
  // A queued run has a deadline, so even a job that crashes before its first write ends in a notice.
  const needsRun = before.run?.head !== head || before.run.status === "superseded";
  const run = needsRun ? newRun(deliveryId, head, clock.now()) : before.run;
  if (needsRun) await markPending(store, { repository, number }, clock.now());
  await updateRecord(store, slot, (record) =>
    record.seen === before.seen && record.run?.id === before.run?.id
      ? { ...record, seen: sighting(change), run: needsRun ? run : record.run }
      : record,
  );
  log.warn("missed change queued", { deliveryId, repository: repository.path, number, head });
  log.measure({ Recovered: 1 });
}
