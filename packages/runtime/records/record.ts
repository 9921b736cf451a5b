import { randomBytes } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { RetryableError } from "@riffle/engine/errors";
import { decodeText } from "@riffle/engine/text/lines";
import * as z from "zod";
import { inTurn } from "../in-turn.ts";
import type { Store } from "../store/store.ts";
import { parseVersioned, type VersionedSchema } from "../versioned.ts";

/** Where a record is stored, its schema, and what it holds before its first write. */
export interface RecordSlot<T> {
  key: string;
  schema: VersionedSchema<T>;
  initial: T;
}

const MAX_TRIES = 60;
const MAX_OUTAGES = 3;
const REMEMBERED_WRITES = 64;
const Writes = z.object({ writes: z.array(z.string()).catch([]) });
const turns = new WeakMap<Store, ReturnType<typeof inTurn>>();

export async function readRecord<T>(store: Store, slot: RecordSlot<T>): Promise<T> {
  return (await load(store, slot)).value;
}

/**
 * Compare and swap. `change` is pure and may run several times; its result is stored exactly once, and nothing
 * is written when it returns its argument. Resolves to the record as it then stands.
 */
export function updateRecord<T>(store: Store, slot: RecordSlot<T>, change: (current: T) => T): Promise<T> {
  // Writers in one process take turns, which spares them from conflicting with one another.
  const turn = turns.get(store) ?? inTurn();
  turns.set(store, turn);
  return turn(slot.key, () => swap(store, slot, change));
}

async function swap<T>(store: Store, slot: RecordSlot<T>, change: (current: T) => T): Promise<T> {
  const writeId = randomBytes(6).toString("base64url");
  let outages = 0;
  for (let tries = 1; tries <= MAX_TRIES; tries++) {
    const { value, etag, writes } = await load(store, slot);
    // A write whose answer was lost looks like a conflict, so each write leaves its id in the record.
    if (writes.includes(writeId)) return value;
    const next = change(value);
    if (next === value) return value;
    const body = { ...slot.schema.parse(next), writes: [...writes, writeId].slice(-REMEMBERED_WRITES) };
    try {
      if (await store.putIf(slot.key, Buffer.from(JSON.stringify(body)), etag)) return next;
    } catch (error) {
      if (!(error instanceof RetryableError) || ++outages > MAX_OUTAGES) throw error;
    }
    await setTimeout(Math.random() * Math.min(2 ** tries, 1000));
  }
  throw new RetryableError(`${slot.key} changed under each of ${MAX_TRIES} tries to update it.`);
}

async function load<T>(store: Store, { key, schema, initial }: RecordSlot<T>) {
  const stored = await store.get(key);
  if (!stored) return { value: initial, etag: undefined, writes: [] as string[] };
  const text = decodeText(stored.bytes);
  const value = parseVersioned(schema, text, `The stored object ${key}`);
  return { value, etag: stored.etag, writes: Writes.parse(JSON.parse(text)).writes };
}
