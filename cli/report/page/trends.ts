import { PRIORITY } from "@riffle/engine/artifact/finding";
import { count } from "@riffle/engine/text/count";
import { html } from "hono/html";
import { compact, duration, money, sum, whole } from "../../output/figures.ts";
import { type Period, periodsOf } from "../data/periods.ts";
import type { Figures, ReportedReview } from "../data/read-report.ts";
import { latency, totalsOf } from "../data/tables.ts";
import { type Chart, renderChart } from "./chart.ts";
import { totalCards } from "./document.ts";
import { fixedShare } from "./fate-table.ts";

function costNote({ dollars, reviews, unpricedReviews }: ReturnType<typeof totalsOf>): string {
  if (dollars === null) return "no model price is set";
  return unpricedReviews > 0
    ? `without ${count(unpricedReviews, "unpriced review")}`
    : `${money(dollars / reviews)} a review`;
}

export function renderTotals(figures: Figures) {
  const totals = totalsOf(figures);
  const { reviews, fixed, dismissed, resolved, open, tokens, dollars } = totals;
  const serious = figures.findings.filter(({ priority }) => priority <= "P2");
  const stillOpen = serious.filter(({ fate }) => fate === "open").length;
  const shareNote = `${whole(fixed)} against ${whole(dismissed)}; leaves out ${whole(resolved)} resolved by hand and ${whole(open)} open`;
  return totalCards([
    ["Reviews", whole(reviews), `of ${count(totals.changes, "change")}`],
    [
      "Findings",
      whole(totals.findings),
      `${whole(serious.length)} at P1 or P2, ${whole(stillOpen)} of them open`,
    ],
    ["Fixed, not dismissed", fixedShare(totals), shareNote],
    ["Cost", dollars === null ? "–" : money(dollars), costNote(totals)],
    ["Tokens", compact(tokens), `as billed, ${compact(tokens / reviews)} a review`],
    [
      "Median time",
      duration(totals.medianMilliseconds),
      `95% within ${duration(latency(figures.reviews, 0.95))}`,
    ],
  ]);
}

function withStatus(name: string, tone: string, ...statuses: ReportedReview["status"][]) {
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
    withStatus("No model", "open", "checks-only"),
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
  const [name, format, key] = priced
    ? (["Dollars", money, "dollars"] as const)
    : (["Tokens", compact, "tokens"] as const);
  const value = ({ reviews }: Period) => sum(reviews, (review) => review[key] ?? 0);
  return { title: "Cost", format, layout: "stack", series: [{ name, tone: "main", value }] };
}

export function renderTrends(figures: Figures) {
  const { unit, periods } = periodsOf(figures.reviews, figures.findings);
  const charts = [REVIEWS, FINDINGS, costChart(totalsOf(figures).dollars !== null), LATENCY];
  return html`<h2>Over time <small>by ${unit}, UTC</small></h2>
<div class="pair">${charts.map((chart) => renderChart(chart, periods))}</div>`;
}
