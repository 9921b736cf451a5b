import { ForgeName } from "@riffle/platforms/event";
import { prefixOf } from "../store/keys.ts";
import type { Store } from "../store/store.ts";
import type { ChangeRef } from "./change.ts";

/**
 * Marks a change for the sweep, which then need not read every record ever written. Call it before opening a
 * run. Each run has its own mark, so the sweep cannot delete a new one in place of an old one.
 */
export async function markPending(store: Store, change: ChangeRef, now: number): Promise<void> {
  const key = `${prefixOf("pending", change.repository)}${change.number}/${Math.floor(now)}`;
  await store.put(key, Buffer.from(JSON.stringify({ version: 1 })));
}

export interface PendingChange {
  /** Enough to find the change's record, which holds the repository's path. */
  change: ChangeRef;
  marks: { key: string; at: number }[];
}

export async function listPending(store: Store): Promise<PendingChange[]> {
  const changes = new Map<string, PendingChange>();
  for (const { key } of await store.list("pending/")) {
    const [, name, id, number, at] = key.split("/");
    const forge = ForgeName.safeParse(name).data;
    if (!forge || !id || !at) continue;
    const change = { repository: { forge, id, path: "" }, number: Number(number) };
    const pending: PendingChange = changes.get(`${forge}/${id}/${number}`) ?? { change, marks: [] };
    changes.set(`${forge}/${id}/${number}`, pending);
    pending.marks.push({ key, at: Number(at) });
  }
  return [...changes.values()];
}
