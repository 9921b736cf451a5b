import { MemoryEntry } from "@riffle/engine/policy/memory";
import * as z from "zod";
import { prefixOf, type RepositoryId } from "../store/keys.ts";
import type { RecordSlot } from "./record.ts";

const MemoryRecord = z.object({ version: z.literal(1), entries: z.array(MemoryEntry) });

export function memorySlot(repository: RepositoryId): RecordSlot<z.infer<typeof MemoryRecord>> {
  return {
    key: `${prefixOf("memory", repository)}index.json`,
    schema: MemoryRecord,
    initial: { version: 1, entries: [] },
  };
}
