import { byForge, ForgeName } from "@riffle/platforms/event";
import * as z from "zod";
import { prefixOf } from "../store/keys.ts";
import type { RecordSlot } from "./record.ts";

const SweepRecord = z.object({
  version: z.literal(1),
  /** Changes last updated before this are the backlog, which no sweep reviews. */
  since: z.number().optional(),
  /** When the forges were last asked, and when each last answered in full. */
  triedAt: z.number().optional(),
  sweptAt: z.record(ForgeName, z.number()),
});

export const SWEEP_SLOT: RecordSlot<z.infer<typeof SweepRecord>> = {
  key: `${prefixOf("state")}sweep.json`,
  schema: SweepRecord,
  initial: { version: 1, sweptAt: byForge(() => 0) },
};
