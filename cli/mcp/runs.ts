import type { Change } from "@riffle/engine/change/change";
import { loadChange } from "@riffle/engine/change/load";
import { PermanentError } from "@riffle/engine/errors";
import { Exchange } from "@riffle/engine/intent/interview";
import { exactDigest } from "@riffle/engine/intent/submission";
import { type RecordSlot, readRecord, updateRecord } from "@riffle/runtime/records/record";
import { prefixOf } from "@riffle/runtime/store/keys";
import * as z from "zod";
import { type LocalData, openWorkspace } from "../local/workspace.ts";
import { type LocalChange, openLocalChange } from "../review/local-change.ts";
import { Selection } from "../review/options.ts";

export const RunId = z
  .string()
  .regex(/^\d{8}-\d{9}-[0-9a-f]{8}$/, "expected a run id")
  .describe("From compute_diff");

/** The two roles are separate processes, and meet here. */
const Run = z.object({
  version: z.literal(1),
  selection: Selection,
  /** Absent until `compute_diff` has stored the run. */
  digest: z.string().optional(),
  /** How many characters of each house-rule file were handed out, from its start. */
  rulesRead: z.record(z.string(), z.int()),
  interview: z.array(Exchange),
  problems: z.array(z.string()),
});
export type Run = z.infer<typeof Run>;

function runSlot({ repo }: LocalData, runId: string): RecordSlot<Run> {
  const initial: Run = { version: 1, selection: {}, rulesRead: {}, interview: [], problems: [] };
  return { key: `${prefixOf("cache", repo)}runs/${runId}.json`, schema: Run, initial };
}

export function updateRun(data: LocalData, runId: string, change: (run: Run) => Run): Promise<Run> {
  return updateRecord(data.store, runSlot(data, runId), change);
}

export async function openRun(path: string, runId: string): Promise<{ data: LocalData; run: Run }> {
  const data = await openWorkspace(path);
  const run = await readRecord(data.store, runSlot(data, runId));
  if (!run.digest) throw new PermanentError(`This repository has no run ${runId}: compute_diff starts one.`);
  return { data, run };
}

export async function loadLocalChange(
  path: string,
  selection: Selection,
): Promise<LocalChange & { change: Change }> {
  const local = await openLocalChange(path, selection);
  return { ...local, change: await loadChange(local.diff, local.repository) };
}

/** The run's change, which must not have moved: pages and hunk ids would shift. */
export async function reopenChange(path: string, runId: string) {
  const { run } = await openRun(path, runId);
  const local = await loadLocalChange(path, run.selection);
  if (exactDigest(local.change) !== run.digest) {
    throw new PermanentError("The code has changed since this run began: call compute_diff again.");
  }
  return { ...local, run };
}
