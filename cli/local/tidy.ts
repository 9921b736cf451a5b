import { DAY } from "@riffle/runtime/clock";
import { readRecord, updateRecord } from "@riffle/runtime/records/record";
import { type Environment, parseSettings } from "@riffle/runtime/settings/parse";
import { ServerSettings } from "@riffle/runtime/settings/table";
import { expire } from "@riffle/runtime/store/expire";
import type { Store } from "@riffle/runtime/store/store";
import * as z from "zod";

const LAST_TIDIED = {
  key: "state/deployment/tidied.json",
  schema: z.object({ version: z.literal(1), at: z.number() }),
  initial: { version: 1 as const, at: 0 },
};

/** Expires old caches and artifacts, once a day, on a machine where no server does it. */
export async function tidy(store: Store, environment: Environment, now = Date.now()): Promise<void> {
  if (now - (await readRecord(store, LAST_TIDIED)).at < DAY) return;
  await updateRecord(store, LAST_TIDIED, (last) => ({ ...last, at: now }));
  await expire(store, parseSettings(ServerSettings, environment), now);
}
