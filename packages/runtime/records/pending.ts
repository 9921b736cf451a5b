import { ForgeName, type RepositoryRef } from "@riffle/platforms/event";
import { MINUTE } from "../clock.ts";
import { prefixOf, type RepositoryId } from "../store/keys.ts";
import type { Store } from "../store/store.ts";
import type { ChangeRef } from "./change.ts";
import { rememberRepository } from "./repositories.ts";

const MARK = Buffer.from(JSON.stringify({ version: 1 }));

/**
 * Marks a change for the sweep, which then need not read every record ever written. Call it before opening a
 * run. Each run has its own mark, so the sweep cannot delete a new one in place of an old one.
 */
export async function markPending(store: Store, change: ChangeRef, now: number): Promise<void> {
  const key = `${prefixOf("pending", change.repository)}${change.number}/${Math.floor(now)}`;
  await store.put(key, MARK);
}

export interface PendingChange {
  /** Enough to find the change's record, which holds the repository's path. */
  change: ChangeRef;
  marks: { key: string; at: number }[];
}

export interface PendingIndex {
  repository: RepositoryId;
  marks: { key: string; at: number }[];
}

/** Has the sweep go on with an index that a rate limit held up, once the limit's minute is over. */
export async function markIndexPending(store: Store, repository: RepositoryRef, now: number): Promise<void> {
  await rememberRepository(store, repository, now);
  await store.put(`${prefixOf("pending", repository)}index-${Math.floor(now + MINUTE)}`, MARK);
}

export async function listPending(
  store: Store,
): Promise<{ changes: PendingChange[]; indexes: PendingIndex[] }> {
  const changes = new Map<string, PendingChange>();
  const indexes = new Map<string, PendingIndex>();
  for (const { key } of await store.list("pending/")) {
    const [, name, id, number, at] = key.split("/");
    const forge = ForgeName.safeParse(name).data;
    if (!forge || !id) continue;
    if (number?.startsWith("index-")) {
      const marks = indexes.get(`${forge}/${id}`)?.marks ?? [];
      marks.push({ key, at: Number(number.slice("index-".length)) });
      indexes.set(`${forge}/${id}`, { repository: { forge, id }, marks });
    }
    if (!at) continue;
    const change = { repository: { forge, id, path: "" }, number: Number(number) };
    const pending: PendingChange = changes.get(`${forge}/${id}/${number}`) ?? { change, marks: [] };
    changes.set(`${forge}/${id}/${number}`, pending);
    pending.marks.push({ key, at: Number(at) });
  }
  return { changes: [...changes.values()], indexes: [...indexes.values()] };
}
