import * as z from "zod";
import { prefixOf } from "../store/keys.ts";
import type { RecordSlot } from "./record.ts";

const SweepRecord = z.object({
  version: z.literal(1),
  /** Changes last updated before this are the backlog, which no sweep reviews. */
  since: z.number().optional(),
  /** When the forges were last asked, and when all of them last answered. */
  triedAt: z.number().optional(),
  sweptAt: z.number().optional(),
});

export const SWEEP_SLOT: RecordSlot<z.infer<typeof SweepRecord>> = {
  key: `${prefixOf("state")}sweep.json`,
  schema: SweepRecord,
  initial: { version: 1 },
};
