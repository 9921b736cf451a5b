import { count } from "@riffle/engine/text/count";
import type { TracedChange } from "@riffle/eval/history/culprits";
import { caseOf } from "@riffle/eval/history-cases";
import { type CaseResult, runCase, type Setup, wasCutShort } from "@riffle/eval/run-case";
import { eachAlone, outageIn } from "../eval/cases.ts";
import { short } from "../output/figures.ts";
import { printableLine } from "../output/printable.ts";
import { rowOf, type Selection } from "./selection.ts";

export interface Replay {
  change: TracedChange;
  /** Absent when the run had stopped before its turn. */
  result: CaseResult | undefined;
  /** Under `--policy`. */
  compared: CaseResult | undefined;
}

function stateOf(result: CaseResult): string {
  if (result.interruption?.cause === "unanswered") return "waits for answers";
  return wasCutShort(result) || result.artifact.status === "inconclusive"
    ? "unfinished"
    : count(result.artifact.findings.length, "finding");
}

/**
 * Replays the sample, each change under both policies before the next, so that a run which stops early still
 * compares like with like. `stopped` says why it did.
 */
export async function replaySample(
  selection: Selection,
  setupFor: (change: TracedChange) => Setup,
  otherPolicy: Setup["policy"],
) {
  const { sample, root } = selection;
  let done = 0;
  let stopped: string | undefined;
  const replays = await eachAlone(
    "Replaying",
    sample,
    async (change, scratch, cache, progress): Promise<Replay> => {
      if (stopped) return { change, result: undefined, compared: undefined };
      const row = rowOf(selection, change);
      const setup = { ...setupFor(change), onProgress: progress.followPart };
      const result = await runCase(caseOf(row, root), setup, scratch, cache);
      const labelled = caseOf({ ...row, findings: result.defects }, root);
      const compared =
        otherPolicy && (await runCase(labelled, { ...setup, policy: otherPolicy }, scratch, cache));
      stopped ??= outageIn([result, compared ?? result]);
      const line = `[${++done}/${sample.length}] ${short(change.head)} ${change.title}: ${stateOf(result)}`;
      progress.print(printableLine(line));
      return { change, result, compared };
    },
  );
  return { replays, stopped };
}
