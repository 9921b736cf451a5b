import type { Cost } from "@riffle/engine/artifact/artifact";
import { billFor } from "@riffle/engine/artifact/rules";
import type { Depth } from "@riffle/engine/policy/config";
import type { Prices, TokenUsage } from "@riffle/engine/ports/model";
import { callsAt, reviewUsage } from "@riffle/engine/reviewers/bill";
import { count } from "@riffle/engine/text/count";
import type { TracedChange } from "@riffle/eval/history/culprits";
import { type ChangeSize, measureChanges } from "@riffle/eval/history/sizes";
import { caseOf } from "@riffle/eval/history-cases";
import { openCase, type ReviewSetup, rehearse } from "@riffle/eval/open-case";
import { NO_USAGE } from "@riffle/models/answer";
import { DAY } from "@riffle/runtime/clock";
import { inScratch } from "../eval/cases.ts";
import { dayOf, money, quantile, sum } from "../output/figures.ts";
import { isDependencyUpdate, rowOf, type Selection } from "./selection.ts";

export interface Forecast extends Cost {
  changes: number;
  assumptions: string[];
}

export interface Estimate {
  /** One review of the change. */
  of(change: TracedChange): Cost;
  run: Cost;
  /** `measured` pairs reviews that have run with what they cost. It corrects the estimate. */
  month(measured?: readonly [TracedChange, Cost][]): Forecast;
}

/** Tokens in a review's first request. Only the proportions matter: `rehearseSome` scales them to the repository. */
function guessFirstInput({ files, lines }: ChangeSize): number {
  return files && 1500 + 700 * Math.min(files, 100) + 13 * Math.min(lines, 200) + 12 * lines;
}

/** The judge reads the change and its fixes twice: to name the bugs, and to match the findings. */
function judgeUsage(firstInput: number): TokenUsage {
  return { ...NO_USAGE, inputTokens: 2 * firstInput, outputTokens: firstInput && 1000 };
}

const REHEARSALS = 6;
const RATE_DAYS = { least: 7, most: 90 };
const MONTH_DAYS = 30;
const LATER_PUSHES = { count: 2, share: 0.25 };

export function totalOf(costs: readonly Cost[], factor = 1): Cost {
  const isPriced = costs.every(({ dollars }) => dollars !== undefined);
  return {
    tokens: Math.round(factor * sum(costs, ({ tokens }) => tokens)),
    dollars: isPriced ? factor * sum(costs, ({ dollars = 0 }) => dollars) : undefined,
  };
}

/** The days up to the latest change, so that a clone which was last fetched long ago shows its true rate. */
function recentChanges({ merged, since = 0 }: Selection) {
  const [last, first] = [merged[0]?.mergedAt ?? 0, merged.at(-1)?.mergedAt ?? 0];
  const span = (last - Math.max(first, since)) / DAY;
  const days = Math.min(RATE_DAYS.most, Math.max(RATE_DAYS.least, Math.ceil(span)));
  return { days, last, changes: merged.filter(({ mergedAt }) => mergedAt >= last - days * DAY) };
}

/** Counts the first requests of changes from small to large. No model sees them, so they can share an index. */
function rehearseSome(selection: Selection, bySize: readonly TracedChange[], setup: ReviewSetup) {
  const picks = Array.from(
    { length: REHEARSALS },
    (_, at) => bySize[Math.floor(((at + 0.5) * bySize.length) / REHEARSALS)],
  );
  return inScratch(async (scratch, cache) => {
    const counted = new Map<string, number>();
    for (const change of new Set(picks.filter((pick) => pick !== undefined))) {
      const opened = await openCase(caseOf(rowOf(selection, change), selection.root), setup, scratch, cache);
      const { requests } = await rehearse(opened);
      counted.set(
        change.head,
        sum(requests, ({ inputTokens }) => inputTokens),
      );
    }
    return counted;
  });
}

/** `wanted` are the changes, besides the sample, that `of` will be asked about. `policies` is how often each is replayed. */
export async function estimateCosts(
  selection: Selection,
  wanted: readonly TracedChange[],
  {
    prices,
    policies,
    depth,
    ...setup
  }: ReviewSetup & { prices: Prices | undefined; policies: number; depth: Depth },
): Promise<Estimate> {
  const { sample } = selection;
  const recent = recentChanges(selection);
  const all = new Map([...recent.changes, ...wanted, ...sample].map((change) => [change.head, change]));
  const sizes = await measureChanges(selection.git, [...all.values()]);
  const usual = quantile([...sizes.values()].map(guessFirstInput), 0.5);
  const guess = (head: string) => {
    const size = sizes.get(head);
    return size ? guessFirstInput(size) : usual;
  };

  const bySize = sample.filter(({ head }) => guess(head) > 0).sort((a, b) => guess(a.head) - guess(b.head));
  const counted = await rehearseSome(selection, bySize, setup);
  // The largest change must not set the scale for all the small ones.
  const scale =
    counted.size > 0 ? sum([...counted], ([head, tokens]) => tokens / guess(head)) / counted.size : 1;

  function costFor(change: TracedChange, usageFor: typeof reviewUsage): Cost {
    const firstInput = isDependencyUpdate(change)
      ? 0
      : (counted.get(change.head) ?? scale * guess(change.head));
    return billFor(usageFor(firstInput, depth), prices, setup.tokenBudget);
  }
  const of = (change: TracedChange) => costFor(change, reviewUsage);
  const judging = sample.filter(({ fixes }) => fixes.length > 0).map((change) => costFor(change, judgeUsage));

  function month(measured: readonly [TracedChange, Cost][] = []): Forecast {
    const expected = totalOf(measured.map(([change]) => of(change)));
    const real = totalOf(measured.map(([, cost]) => cost));
    const isMeasured = expected.tokens > 0 && real.tokens > 0;
    const perMonth = MONTH_DAYS / recent.days;
    const base = totalOf(recent.changes.map(of), perMonth * (1 + LATER_PUSHES.count * LATER_PUSHES.share));
    const correction = isMeasured ? real.tokens / expected.tokens : 1;
    const dollarCorrection = real.dollars && expected.dollars ? real.dollars / expected.dollars : correction;
    const bots = recent.changes.filter(isDependencyUpdate).length;
    return {
      changes: Math.round(recent.changes.length * perMonth),
      tokens: Math.round(base.tokens * correction),
      dollars: base.dollars && base.dollars * dollarCorrection,
      assumptions: [
        `Changes keep the rate and the sizes of the ${count(recent.changes.length, "change")} in the ${recent.days} days to ${dayOf(recent.last)}. Unmerged ones are not counted.`,
        `Each gets one review, and ${LATER_PUSHES.count} later pushes at ${LATER_PUSHES.share * 100}% of it.${bots > 0 ? ` Dependency bots' changes (${bots}) cost nothing.` : ""}`,
        isMeasured
          ? `A review's cost follows its size, scaled to what ${count(measured.length, "replayed review")} used.`
          : `A ${depth} review makes ${callsAt(depth)} calls, and the provider caches what they repeat. The first requests were counted for ${count(counted.size, "change")}, and scaled by size for the rest.`,
        prices
          ? `A million tokens cost ${money(prices.input)} in and ${money(prices.output)} out. AWS is not included.`
          : "For dollars, set RIFFLE_PRICES to the model's input and output prices a million tokens, such as 2,10.",
      ],
    };
  }

  return { of, run: totalOf([...sample.map(of), ...judging], policies), month };
}
