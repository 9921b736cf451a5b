import * as z from "zod";
import { prefixOf, type RepositoryId } from "../store/keys.ts";
import type { Store } from "../store/store.ts";
import { type RecordSlot, readRecord } from "./record.ts";

export const Mode = z.enum(["off", "shadow", "on"]);
export type Mode = z.infer<typeof Mode>;

const ModeRecord = z.object({ version: z.literal(1), mode: Mode.optional() });

export function modeSlot(repository?: RepositoryId): RecordSlot<z.infer<typeof ModeRecord>> {
  return { key: `${prefixOf("state", repository)}mode.json`, schema: ModeRecord, initial: { version: 1 } };
}

/** A repository's own mode overrides the deployment's, except that `off` for the deployment stops everything. */
export async function readMode(store: Store, repository?: RepositoryId): Promise<Mode> {
  const [deployment, own] = await Promise.all([
    readRecord(store, modeSlot()),
    repository && readRecord(store, modeSlot(repository)),
  ]);
  return deployment.mode === "off" ? "off" : (own?.mode ?? deployment.mode ?? "on");
}
