import { count } from "@riffle/engine/text/count";
import type { CodeFate } from "@riffle/eval/history/fate";
import { dayOf, describeCost } from "../output/figures.ts";
import { type Forecast, totalOf } from "./estimate.ts";
import type { Bug, Outcome } from "./outcome.ts";
import type { Selection } from "./selection.ts";

/** A finished run. The terminal, the JSON and the page are views of it. */
export interface Backtest {
  selection: Selection;
  model: string;
  judge: string;
  outcomes: Outcome[];
  /** The same changes, in the same order, under `--policy`. */
  compared: { policy: string; outcomes: Outcome[] } | undefined;
  forecast: Forecast;
}

export const FATE_WORDS: Record<CodeFate, string> = {
  changed: "later changed",
  standing: "still in the code today",
  unknown: "in a file that this clone lacks",
};

export function summarize(outcomes: readonly Outcome[]) {
  const bugs = outcomes.flatMap(({ bugs }) => bugs);
  const others = outcomes.flatMap(({ others }) => others);
  const inState = (wanted: Bug["state"]) => bugs.filter(({ state }) => state === wanted);
  const withFate = (wanted: CodeFate) => others.filter(({ fate }) => fate === wanted).length;
  const [flagged, missed] = [inState("flagged"), inState("missed")];
  const days = flagged.map(({ days }) => days).sort((a, b) => a - b);
  const finished = outcomes.filter(({ isUnfinished }) => !isUnfinished);
  return {
    replayed: finished.length,
    unfinished: outcomes.length - finished.length,
    bugs: flagged.length + missed.length,
    flagged: flagged.length,
    missed: missed.length,
    undecided: inState("undecided").length,
    medianDays: Math.round(((days[(days.length - 1) >> 1] ?? 0) + (days[days.length >> 1] ?? 0)) / 2),
    otherFindings: { all: others.length, changed: withFate("changed"), standing: withFate("standing") },
    costPerChange: totalOf(
      finished.map(({ cost }) => cost),
      1 / Math.max(1, finished.length),
    ),
  };
}
export type Summary = ReturnType<typeof summarize>;

export function headline({ branch, regressions }: Selection, summary: Summary): string {
  const { bugs, flagged, replayed, unfinished, otherFindings } = summary;
  const result =
    bugs > 0
      ? `Of ${count(bugs, "bug")} that reached ${branch}, Riffle would have flagged ${flagged}.`
      : `On ${count(replayed + unfinished, "change")}, Riffle would have raised ${count(otherFindings.all, "finding")}.`;
  if (replayed === 0) return "No review was finished.";
  if (unfinished > 0) return `${result} It did not finish ${count(unfinished, "review")}.`;
  return regressions && bugs === 0 ? `${result} The judge confirmed no bug in them.` : result;
}

export function describeScope({ changes, regressions, since, branch }: Selection): string {
  const start = since === undefined ? "" : ` since ${dayOf(since)}`;
  return `${count(changes.length, "change")} merged into ${branch}${start}${regressions ? " and later blamed or reverted" : ""}`;
}

export function caveat({ model, judge }: Backtest): string {
  return `The reviewer, ${model}, saw nothing later than each change. The judge, ${judge}, is a model too: it saw the later fixes, and can be wrong. A public repository's fixes may be known to both from their training.`;
}

/** Each row is a label, the figure under the repository's own policy, and that under the other. */
export function comparison(own: Summary, other: Summary): string[][] {
  const rows: [string, (summary: Summary) => string | number][] = [
    ["Bugs flagged", ({ flagged, bugs }) => `${flagged} of ${bugs}`],
    ["Other findings", ({ otherFindings }) => otherFindings.all],
    ["Of those, later changed", ({ otherFindings }) => otherFindings.changed],
    ["A review", ({ costPerChange }) => describeCost(costPerChange)],
    ["Unfinished reviews", ({ unfinished }) => unfinished],
  ];
  return rows.map(([label, figure]) => [label, String(figure(own)), String(figure(other))]);
}
