import { PRIORITY } from "@riffle/engine/artifact/finding";
import { count } from "@riffle/engine/render/wording";
import { html } from "hono/html";
import type { ReviewFacts } from "../data/facts.ts";
import type { TrackedFinding } from "../data/fates.ts";
import { compact, duration, money, quantile, sum, whole } from "../data/figures.ts";
import { type Period, periodsOf } from "../data/periods.ts";
import { changeKey } from "../data/stored.ts";
import { type Chart, renderChart } from "./chart.ts";
import { totalCards } from "./document.ts";
import { fixedShare, tally } from "./fate-table.ts";

type Reviews = readonly ReviewFacts[];

const dollarsOf = (reviews: Reviews) => sum(reviews, ({ dollars = 0 }) => dollars);
const tokensIn = (reviews: Reviews) => sum(reviews, ({ tokens }) => tokens);
const isPriced = (reviews: Reviews) => reviews.some(({ dollars }) => dollars !== undefined);

function latency(reviews: Reviews, share: number): number {
  const times = reviews.flatMap(({ status, milliseconds }) => (status === "skipped" ? [] : milliseconds));
  return quantile(times, share);
}

function costNote(reviews: Reviews): string {
  if (!isPriced(reviews)) return "no model price is set";
  const unpriced = reviews.filter(({ dollars, tokens }) => dollars === undefined && tokens > 0).length;
  return unpriced > 0
    ? `without ${count(unpriced, "unpriced review")}`
    : `${money(dollarsOf(reviews) / reviews.length)} a review`;
}

export function renderTotals(reviews: Reviews, findings: readonly TrackedFinding[]) {
  const fates = tally(findings);
  const serious = findings.filter(({ priority }) => priority <= "P2").length;
  const totals = [
    ["Reviews", whole(reviews.length), `of ${count(new Set(reviews.map(changeKey)).size, "change")}`],
    ["Findings", whole(findings.length), `${whole(serious)} at P1 or P2`],
    ["Fixed, not dismissed", fixedShare(fates), `${whole(fates.fixed)} against ${whole(fates.dismissed)}`],
    ["Cost", isPriced(reviews) ? money(dollarsOf(reviews)) : "–", costNote(reviews)],
    ["Tokens", compact(tokensIn(reviews)), `${compact(tokensIn(reviews) / reviews.length)} a review`],
    ["Median time", duration(latency(reviews, 0.5)), `95% within ${duration(latency(reviews, 0.95))}`],
  ];
  return totalCards(totals);
}

function withStatus(name: string, tone: string, ...statuses: ReviewFacts["status"][]) {
  return {
    name,
    tone,
    value: (p: Period) => p.reviews.filter(({ status }) => statuses.includes(status)).length,
  };
}

const REVIEWS: Chart = {
  title: "Reviews",
  format: whole,
  layout: "stack",
  series: [
    withStatus("Complete", "main", "complete"),
    withStatus("Unfinished", "P2", "partial", "inconclusive"),
    withStatus("No model", "open", "checks-only", "skipped"),
  ],
};

const FINDINGS: Chart = {
  title: "New findings by priority",
  format: whole,
  layout: "stack",
  series: Object.values(PRIORITY).map((name) => ({
    name,
    tone: name,
    value: ({ findings }) => findings.filter(({ priority }) => priority === name).length,
  })),
};

const LATENCY: Chart = {
  title: "Latency",
  format: duration,
  layout: "overlay",
  series: [
    { name: "Median", tone: "main", value: ({ reviews }) => latency(reviews, 0.5) },
    { name: "95th percentile", tone: "faint", value: ({ reviews }) => latency(reviews, 0.95) },
  ],
};

function costChart(priced: boolean): Chart {
  const [name, format, total] = priced ? ["Dollars", money, dollarsOf] : ["Tokens", compact, tokensIn];
  const series = [{ name, tone: "main", value: ({ reviews }: Period) => total(reviews) }];
  return { title: "Cost", format, layout: "stack", series };
}

export function renderTrends(reviews: Reviews, findings: readonly TrackedFinding[]) {
  const { unit, periods } = periodsOf(reviews, findings);
  const charts = [REVIEWS, FINDINGS, costChart(isPriced(reviews)), LATENCY];
  return html`<h2>Over time <small>by ${unit}, UTC</small></h2>
<div class="pair">${charts.map((chart) => renderChart(chart, periods))}</div>`;
}
