import { count } from "@riffle/engine/text/count";
import type { Store } from "@riffle/runtime/store/store";
import { html } from "hono/html";
import { dayOf, minuteOf } from "../../output/figures.ts";
import { printableLine } from "../../output/printable.ts";
import { spanOf } from "../data/periods.ts";
import { type Figures, type Report, type ReportScope, readReport } from "../data/read-report.ts";
import { renderDocument } from "./document.ts";
import { renderFates } from "./fate-table.ts";
import { ROWS_AT_ONCE, renderLists, select } from "./lists.ts";
import { type Details, pack, packedBlock } from "./packed.ts";
import { reviewDetail } from "./review.ts";
import { SCRIPT } from "./script.ts";
import { renderTotals, renderTrends } from "./trends.ts";

/** `only` names the repository that the figures are narrowed to. */
function overview(figures: Figures, repositories: Report["repositories"], only?: string) {
  return html`${renderTotals(figures)}${renderTrends(figures)}${renderFates(figures.findings, repositories, only)}`;
}

async function body(report: Report, details: Details) {
  const { repositories } = report;
  const all = overview(report, repositories);
  const overviews = [...repositories].map(([name, figures]) => [
    name,
    String(overview(figures, new Map([[name, figures]]), name)),
  ]);
  const names = [...repositories.keys()].map((name) => [name, name] as const);
  const lists = await renderLists(report, details);
  return html`<nav><a href="#overview">Overview</a><a href="#findings">Findings</a><a href="#reviews">Reviews</a>
<span class="controls">${select("repository", "All repositories", names)}</span></nav>
<section id="overview">${all}</section>${lists.map(({ section }) => section)}
${packedBlock("overviews", await pack([["", String(all)], ...overviews]))}${lists.map(({ packed }) => packed)}
${details.packs.map((packed, at) => packedBlock(String(at), packed))}`;
}

function warning(problems: readonly string[]) {
  return html`<details class="card P2" id="problems">
<summary>The figures leave out ${count(problems.length, "stored object")} that could not be read</summary>
<ul>${problems.map((problem) => html`<li>${printableLine(problem)}</li>`)}</ul></details>`;
}

const EMPTY = html`<p class="card">No reviews are stored for this selection. For a deployment, add <code>--stage</code>.</p>`;

export async function renderPage(report: Report, details: Details): Promise<string> {
  const { now, reviews, rehearsals, problems } = report;
  const isEmpty = reviews.length === 0;
  const { first, last } = spanOf(reviews);
  const span = !isEmpty && ` · ${dayOf(first)} to ${dayOf(last)}`;
  const uncounted =
    rehearsals > 0 && `Not counted: ${count(rehearsals, "run")} with --dry-run or with nothing to review. `;
  return renderDocument({
    heading: "Riffle report",
    name: printableLine(report.name),
    subtitle: span,
    main: html`${problems.length > 0 && warning(problems)}${isEmpty ? EMPTY : await body(report, details)}`,
    footer: html`${uncounted}Made ${minuteOf(now)}. <code>riffle explain &lt;run id&gt;</code> prints one review.`,
    script: isEmpty ? undefined : SCRIPT,
  });
}

/** Each group's detail is packed as soon as it is read, so that memory holds little more than the page. */
export async function buildReport(store: Store, scope: ReportScope) {
  const details: Details = { packs: [], packOf: new Map(), newest: new Map() };
  const report = await readReport(store, scope, async (reviews) => {
    const rendered = reviews.map((review) => [review.runId, String(reviewDetail(review))] as const);
    const newestFirst = [...details.newest, ...rendered].sort(([a], [b]) => b.localeCompare(a));
    details.newest = new Map(newestFirst.slice(0, ROWS_AT_ONCE));
    const packed = await pack(Object.fromEntries(rendered));
    for (const [runId] of rendered) details.packOf.set(runId, details.packs.length);
    details.packs.push(packed);
  });
  return { ...report, page: await renderPage(report, details) };
}
