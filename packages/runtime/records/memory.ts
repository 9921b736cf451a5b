import { MemoryEntry } from "@riffle/engine/policy/memory";
import * as z from "zod";
import { prefixOf, type RepositoryId } from "../store/keys.ts";
import type { Store } from "../store/store.ts";
import { type RecordSlot, updateRecord } from "./record.ts";

const MemoryRecord = z.object({ version: z.literal(1), entries: z.array(MemoryEntry) });

export function memorySlot(repository: RepositoryId): RecordSlot<z.infer<typeof MemoryRecord>> {
  return {
    key: `${prefixOf("memory", repository)}index.json`,
    schema: MemoryRecord,
    initial: { version: 1, entries: [] },
  };
}

export async function updateMemory(
  store: Store,
  repository: RepositoryId,
  change: (entries: MemoryEntry[]) => MemoryEntry[],
): Promise<void> {
  await updateRecord(store, memorySlot(repository), (record) => {
    const entries = change(record.entries);
    return JSON.stringify(entries) === JSON.stringify(record.entries) ? record : { ...record, entries };
  });
}
