import { count } from "@riffle/engine/text/count";
import { clip } from "@riffle/engine/text/lines";
import type { TracedChange } from "@riffle/eval/history/culprits";
import { compact, dayOf, describeCost, short } from "../output/figures.ts";
import { printableLine } from "../output/printable.ts";
import { type Estimate, type Forecast, totalOf } from "./estimate.ts";
import type { Selection } from "./selection.ts";
import {
  type Backtest,
  caveat,
  comparison,
  describeScope,
  FATE_WORDS,
  headline,
  summarize,
} from "./summary.ts";

const title = ({ head, title }: TracedChange) => `${short(head)} ${clip(printableLine(title), 80)}`;

function forecastLines(forecast: Forecast): string[] {
  return [
    `A month, about ${count(forecast.changes, "change")}: ${describeCost(forecast)}`,
    ...forecast.assumptions.map((assumption) => `  - ${assumption}`),
  ];
}

export function listText(selection: Selection, estimate: Estimate | undefined): string[] {
  const { changes, sample } = selection;
  const chosen = new Set(sample);
  const rows = changes.flatMap((change) => {
    const cost = estimate ? `${compact(estimate.of(change).tokens).padStart(7)} ` : "";
    return [
      `${chosen.has(change) ? "*" : " "} ${dayOf(change.mergedAt)} ${cost}${title(change)}`,
      ...change.fixes.map(
        ({ commit, words }) => `    fixed by ${short(commit)}: ${clip(printableLine(words), 100)}`,
      ),
    ];
  });
  const scope = `${describeScope(selection)}.${sample.length > 0 ? ` A run replays the ${sample.length} marked *.` : ""}`;
  if (!estimate) return [...rows, "", scope];
  return [
    ...rows,
    "",
    scope,
    `That run, with its judge: ${describeCost(estimate.run)}`,
    `One review of each of the ${changes.length}: ${describeCost(totalOf(changes.map(estimate.of)))}`,
    ...forecastLines(estimate.month()),
  ];
}

export function resultText(backtest: Backtest): string[] {
  const { selection, outcomes, compared, forecast } = backtest;
  const summary = summarize(outcomes);
  const { otherFindings, bugs } = summary;
  const cleared = outcomes.filter(({ bugs, cleared }) => bugs.length === 0 && cleared.length > 0).length;
  const table = compared
    ? [["", "Own policy", compared.policy], ...comparison(summary, summarize(compared.outcomes))]
    : [];
  return [
    headline(selection, summary),
    ...outcomes.flatMap(({ change, bugs }) =>
      bugs.map(({ state, days }) => `  ${state.padEnd(7)} ${title(change)}, lived ${count(days, "day")}`),
    ),
    ...(cleared > 0 ? [`In ${count(cleared, "other blamed change")} the judge saw no bug.`] : []),
    `${count(otherFindings.all, bugs > 0 ? "other finding" : "finding")}: ${otherFindings.changed} ${FATE_WORDS.changed}, ${otherFindings.standing} ${FATE_WORDS.standing}.`,
    ...outcomes.flatMap(({ change, problem, isUnfinished }) =>
      problem ? `  ${isUnfinished ? "unfinished" : "note"}: ${title(change)}: ${printableLine(problem)}` : [],
    ),
    ...(compared
      ? [
          "",
          ...table.map((cells) =>
            cells
              .map((cell) => cell.padEnd(26))
              .join("")
              .trimEnd(),
          ),
        ]
      : []),
    "",
    `A review, on average: ${describeCost(summary.costPerChange)}`,
    ...forecastLines(forecast),
    "",
    caveat(backtest),
  ];
}
