import type { TracedChange } from "@riffle/eval/history/culprits";
import { iso } from "../output/figures.ts";
import { type Estimate, totalOf } from "./estimate.ts";
import type { Outcome } from "./outcome.ts";
import type { Selection } from "./selection.ts";
import { type Backtest, caveat, summarize } from "./summary.ts";

function scopeJson({ name, branch, tip, since }: Selection) {
  return { version: 1, repository: name, branch, tip, since: since === undefined ? null : iso(since) };
}

function changeJson({ base, head, title, number, mergedAt, fixes }: TracedChange) {
  return {
    base,
    head,
    title,
    number,
    mergedAt: iso(mergedAt),
    fixedBy: fixes.map(({ commit }) => commit),
    fixes: fixes.map((fix) => ({ ...fix, mergedAt: iso(fix.mergedAt) })),
  };
}

export function listJson(selection: Selection, estimate: Estimate | undefined) {
  const { changes } = selection;
  const chosen = new Set(selection.sample);
  return {
    ...scopeJson(selection),
    changes: changes.map((change) => ({
      ...changeJson(change),
      sampled: chosen.has(change),
      estimate: estimate?.of(change),
    })),
    estimate: estimate && { run: estimate.run, all: totalOf(changes.map(estimate.of)) },
    forecast: estimate?.month(),
  };
}

function outcomesJson(outcomes: readonly Outcome[]) {
  return {
    summary: summarize(outcomes),
    changes: outcomes.map(({ change, isUnfinished, problem, bugs, cleared, others, cost }) => ({
      ...changeJson(change),
      finished: !isUnfinished,
      problem,
      cost,
      bugs: bugs.map(({ fix, text, days, state, match }) => ({
        fix: fix.commit,
        text,
        days,
        state,
        ...match,
      })),
      notBugs: cleared.map(({ fix, reason }) => ({ fix: fix.commit, reason })),
      otherFindings: others.map(({ finding, fate }) => ({ ...finding, fate })),
    })),
  };
}

export function resultJson(backtest: Backtest, page: string) {
  const { selection, model, judge, outcomes, compared, forecast } = backtest;
  return {
    ...scopeJson(selection),
    model,
    judge,
    note: caveat(backtest),
    page,
    forecast,
    ...outcomesJson(outcomes),
    compared: compared && { policy: compared.policy, ...outcomesJson(compared.outcomes) },
  };
}
