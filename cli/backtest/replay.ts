import { count } from "@riffle/engine/text/count";
import type { TracedChange } from "@riffle/eval/history/culprits";
import { caseOf } from "@riffle/eval/history-cases";
import { type CaseResult, runCase, type Setup, wasCutShort } from "@riffle/eval/run-case";
import type { Budget } from "@riffle/eval/spending";
import { InvalidArgumentError } from "commander";
import { eachAlone } from "../eval/cases.ts";
import { printableLine } from "../output/printable.ts";
import { startProgress } from "../output/terminal.ts";
import { money, whole } from "../report/data/figures.ts";
import { rowOf, type Selection } from "./selection.ts";

export interface Replay {
  change: TracedChange;
  /** Absent when the run had stopped before its turn. */
  result: CaseResult | undefined;
  /** Under `--policy`. */
  compared: CaseResult | undefined;
}

export const tokenBudget = (amount: number): Budget => ({
  amount,
  inDollars: false,
  words: `${whole(amount)} tokens`,
});

export function parseBudget(text: string): Budget {
  const [, sign, digits = "", unit = ""] =
    /^(\$?)(\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?) ?(k|m|usd)?$/i.exec(text) ?? [];
  const amount = Number(digits.replaceAll(",", "")) * ({ k: 1e3, m: 1e6 }[unit.toLowerCase()] ?? 1);
  if (amount > 0 && (sign || unit.toLowerCase() === "usd"))
    return { amount, inDollars: true, words: money(amount) };
  if (amount >= 1) return tokenBudget(Math.round(amount));
  throw new InvalidArgumentError("Expected tokens, such as 500000 or 2M, or dollars, such as 5usd.");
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
  const progress = startProgress(process.stderr);
  let done = 0;
  let stopped: string | undefined;
  const showProgress = () => progress.onStage(`${done} of ${sample.length} changes replayed`);
  showProgress();

  const replays = await eachAlone(sample, async (change, scratch, cache): Promise<Replay> => {
    if (stopped) return { change, result: undefined, compared: undefined };
    const [row, setup] = [rowOf(selection, change), setupFor(change)];
    const result = await runCase(caseOf(row, root), setup, scratch, cache);
    const labelled = caseOf({ ...row, findings: result.defects }, root);
    const compared =
      otherPolicy && (await runCase(labelled, { ...setup, policy: otherPolicy }, scratch, cache));
    for (const { interruption } of [result, compared ?? result])
      if (interruption?.cause === "rejected" || interruption?.cause === "throttled")
        stopped ??= interruption.message;
    const line = `[${++done}/${sample.length}] ${change.head.slice(0, 9)} ${change.title}: ${stateOf(result)}`;
    process.stderr.write(`${printableLine(line).padEnd(process.stderr.isTTY ? 40 : 0)}\n`);
    showProgress();
    return { change, result, compared };
  }).finally(progress.stop);
  return { replays, stopped };
}
