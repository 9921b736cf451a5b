import { concludeNotice } from "@riffle/engine/lifecycle/conclusion";
import type { Forge } from "@riffle/platforms/forge";
import { type ChangeRecord, changeSlot } from "@riffle/runtime/records/change";
import { updateRecord } from "@riffle/runtime/records/record";
import { REASONS } from "@riffle/runtime/records/run";
import { type JobContext, overrideFor } from "./job-context.ts";
import { ensureCheck } from "./writer.ts";

/** Keeps the check that is running on record, so that it can be finished whatever becomes of its review. */
export function trackingChecks(context: JobContext): JobContext {
  const { forge, store, number } = context;
  let running = context.record.runningCheck;

  async function note(runningCheck: ChangeRecord["runningCheck"]): Promise<void> {
    await updateRecord(store, changeSlot({ repository: forge.ref, number }), (record) => ({
      ...record,
      runningCheck,
    }));
    running = runningCheck;
  }

  const setCheck: Forge["setCheck"] = async (check) => {
    const { head, gate, state } = check;
    if (state === "running") {
      if (running && running.head !== head)
        await finishRunningCheck(context, "superseded", REASONS.newerCommit);
      await note({ head, gate });
    }
    await forge.setCheck(check);
    if (state !== "running" && running?.head === head) await note(undefined);
  };
  return { ...context, forge: { ...forge, setCheck } };
}

export async function finishRunningCheck(context: JobContext, state: "held" | "superseded", reason: string) {
  const { forge, number, record } = context;
  if (!record.runningCheck) return;
  const { head, gate } = record.runningCheck;
  const conclusion = concludeNotice({ head, state, reason }, gate, overrideFor(context, head));
  await ensureCheck(forge, { ...conclusion, head, number });
}
