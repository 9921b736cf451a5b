import { groupBy } from "@riffle/engine/text/group-by";
import { html } from "hono/html";
import { compact, duration, money, percent, sum, whole } from "../../output/figures.ts";
import { printableLine } from "../../output/printable.ts";
import { FATE_NAMES, FATES, type Fate, type FatedFinding, tally } from "../data/fates.ts";
import type { Report } from "../data/read-report.ts";
import { totalsOf } from "../data/tables.ts";
import { legend, share } from "./chart.ts";

interface Row {
  name: string;
  findings: readonly FatedFinding[];
  /** The filters under which the list of findings holds this row's, if there are such. */
  filters?: Record<string, string> | undefined;
  /** The cells after those that every table has. */
  more?: string[];
}

export function fixedShare({ fixed, dismissed }: Record<Fate, number>): string {
  return fixed + dismissed > 0 ? percent(fixed / (fixed + dismissed)) : "–";
}

function row({ name, findings, filters, more = [] }: Row) {
  const fates = tally(findings);
  let start = 0;
  const parts = FATES.filter((fate) => fates[fate] > 0).map((fate) => {
    const x = share(start, findings.length);
    start += fates[fate];
    return html`<rect class="${fate}" x="${x}" width="${share(fates[fate], findings.length)}" height="100%"/>`;
  });
  const cell = (amount: number, fate?: Fate) =>
    filters && amount > 0
      ? html`<td><a href="#findings?${String(new URLSearchParams({ ...filters, ...(fate && { fate }) }))}">${whole(amount)}</a></td>`
      : html`<td>${whole(amount)}</td>`;
  const thumbs = [sum(findings, ({ up }) => up), sum(findings, ({ down }) => down)];
  return html`<tr><th><span>${printableLine(name)}</span><svg aria-hidden="true">${parts}</svg></th>
${cell(findings.length)}${FATES.map((fate) => cell(fates[fate], fate))}
<td><b>${fixedShare(fates)}</b></td><td class="thumbs">+${thumbs.map(whole).join(" −")}</td>${more.map((text) => html`<td>${text}</td>`)}</tr>`;
}

function table(title: string, rows: Row[], more: string[] = []) {
  const headings = [title, "All", ...FATES.map((fate) => FATE_NAMES[fate]), "Share", "Thumbs", ...more];
  return html`<div class="card" id="by-${title.toLowerCase()}"><table class="fates">
<tr>${headings.map((heading) => html`<th>${heading}</th>`)}</tr>${rows.map(row)}</table></div>`;
}

const largestFirst = (a: Row, b: Row) =>
  b.findings.length - a.findings.length || a.name.localeCompare(b.name);

function repositoryTable(repositories: Report["repositories"]) {
  const rows = [...repositories].map(([name, figures]) => {
    const { reviews, tokens, dollars, unpricedReviews, medianMilliseconds } = totalsOf(figures);
    const cost = dollars === null ? "–" : `${unpricedReviews > 0 ? "≥" : ""}${money(dollars)}`;
    const more = [whole(reviews), cost, compact(tokens), duration(medianMilliseconds)];
    return { name, findings: figures.findings, filters: { repository: name }, more };
  });
  return table("Repository", rows.sort(largestFirst), ["Reviews", "Cost", "Tokens", "Time"]);
}

export function renderFates(
  findings: readonly FatedFinding[],
  repositories: Report["repositories"],
  repository?: string,
) {
  const by = (key: "priority" | "category" | "skill"): Row[] =>
    [...groupBy(findings, (finding) => finding[key] ?? "(no skill)")].map(([name, findings]) => ({
      name,
      findings,
    }));
  const priorities = by("priority")
    .sort((a, b) => a.name.localeCompare(b.name))
    .map((row) => ({ ...row, filters: { ...(repository && { repository }), priority: row.name } }));
  return html`<h2>What became of the findings <small>the share is fixed out of fixed and dismissed</small></h2>
${legend(FATES.map((fate) => ({ name: FATE_NAMES[fate], tone: fate })))}
<div class="column">${repositoryTable(repositories)}${
    findings.length > 0 &&
    html`<div class="pair"><div class="column">${table("Priority", priorities)}${table("Skill", by("skill").sort(largestFirst))}</div>
${table("Category", by("category").sort(largestFirst))}</div>`
  }</div>`;
}
