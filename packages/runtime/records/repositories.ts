import { type ForgeName, RepositoryRef } from "@riffle/platforms/event";
import pLimit from "p-limit";
import * as z from "zod";
import { prefixOf } from "../store/keys.ts";
import type { Store } from "../store/store.ts";
import { type RecordSlot, readRecord, updateRecord } from "./record.ts";

const RepositoryRecord = z.object({ version: z.literal(1), repository: RepositoryRef.optional() });

function slotAt(key: string): RecordSlot<z.infer<typeof RepositoryRecord>> {
  return { key, schema: RepositoryRecord, initial: { version: 1 } };
}

/** Keeps a repository's name beside its id, for the sweep and for a purge after the forge has forgotten it. */
export async function rememberRepository(store: Store, repository: RepositoryRef): Promise<void> {
  await updateRecord(store, slotAt(`${prefixOf("repositories", repository)}name.json`), (record) =>
    record.repository?.path === repository.path &&
    record.repository.installationId === repository.installationId
      ? record
      : { ...record, repository },
  );
}

export async function knownRepositories(store: Store, forge?: ForgeName): Promise<RepositoryRef[]> {
  const objects = await store.list(forge ? `repositories/${forge}/` : "repositories/");
  const records = await pLimit(16).map(objects, ({ key }) => readRecord(store, slotAt(key)));
  return records.flatMap(({ repository }) => repository ?? []);
}
