import { isDeepStrictEqual } from "node:util";
import { type ForgeName, RepositoryRef } from "@riffle/platforms/event";
import pLimit from "p-limit";
import * as z from "zod";
import { DAY } from "../clock.ts";
import { prefixOf, type RepositoryId } from "../store/keys.ts";
import type { Store } from "../store/store.ts";
import { type RecordSlot, readRecord, updateRecord } from "./record.ts";
import type { Run } from "./run.ts";

const RepositoryRecord = z.object({
  version: z.literal(1),
  repository: RepositoryRef.optional(),
  /** Whether the policy that was last read had `gate.failOn`. */
  gate: z.boolean().optional(),
  /** The start of the last day with work, so that it changes once a day at most. */
  activeOn: z.number(),
});

function slotAt(key: string): RecordSlot<z.infer<typeof RepositoryRecord>> {
  return { key, schema: RepositoryRecord, initial: { version: 1, activeOn: 0 } };
}

const slotOf = (repository: RepositoryId) => slotAt(`${prefixOf("repositories", repository)}index.json`);

/** Keeps a repository's name beside its id, for the sweep and for a purge after the forge has forgotten it. */
export async function rememberRepository(
  store: Store,
  repository: RepositoryRef,
  now: number,
  gate?: boolean,
): Promise<void> {
  await updateRecord(store, slotOf(repository), (record) => {
    const next = { ...record, repository, gate: gate ?? record.gate, activeOn: now - (now % DAY) };
    return isDeepStrictEqual(next, record) ? record : next;
  });
}

/**
 * A run that fails before it has read the policy must still fail a gate. If no policy was ever read, an App assumes
 * one: the next review replaces its check, whereas nothing would replace a commit status where there is no gate.
 */
export async function gateOf(store: Store, repository: RepositoryRef, run?: Run): Promise<boolean> {
  if (run?.inputs) return run.gate;
  return (await readRecord(store, slotOf(repository))).gate ?? repository.installationId !== undefined;
}

export async function knownRepositories(
  store: Store,
  forge?: ForgeName,
  activeSince = 0,
): Promise<RepositoryRef[]> {
  const objects = await store.list(forge ? `repositories/${forge}/` : "repositories/");
  const records = await pLimit(16).map(objects, ({ key }) => readRecord(store, slotAt(key)));
  return records.flatMap(({ repository, activeOn }) =>
    repository && activeOn >= activeSince ? [repository] : [],
  );
}

export async function rememberedRepository(
  store: Store,
  id: RepositoryId,
): Promise<RepositoryRef | undefined> {
  return (await readRecord(store, slotOf(id))).repository;
}
