import { PRIORITY } from "@riffle/engine/artifact/finding";
import { groupBy } from "@riffle/engine/text/group-by";
import { html, raw } from "hono/html";
import { compact, dayOf, duration, minuteOf, whole } from "../../output/figures.ts";
import { printableLine } from "../../output/printable.ts";
import { FATE_NAMES } from "../data/fates.ts";
import type { Report, ReportedFinding, ReportedReview } from "../data/read-report.ts";
import { type Columns, csvLines, FINDING_COLUMNS, REVIEW_COLUMNS, recordOf } from "../data/tables.ts";
import type { Markup } from "./document.ts";
import { type Details, pack, packedBlock } from "./packed.ts";
import { prose, runLink } from "./review.ts";

export const ROWS_AT_ONCE = 50;

interface List<Row> {
  id: string;
  title: string;
  order: string;
  /** What its search box finds. */
  hint: string;
  filters?: Markup;
  rows: Row[];
  columns: Columns<Row>;
  render(row: Row): Markup;
  /** For the rows that the page opens with, if they differ. */
  renderFirst?(row: Row): Markup;
  /** Searched as well as the columns. */
  words(row: Row): string;
}

export function select(name: string, all: string, options: (readonly [value: string, label: string])[]) {
  return html`<select name="${name}" aria-label="${name}"><option value="">${all}</option>${options.map(
    ([value, label]) => html`<option value="${value}">${printableLine(label)}</option>`,
  )}</select>`;
}

async function renderList<Row>(list: List<Row>) {
  const { id, title, rows, columns, render, renderFirst = render } = list;
  const records = rows.map((row) => recordOf(columns, row));
  const [header, ...lines] = csvLines([Object.keys(columns), ...records.map(Object.values)]);
  const index = rows.map((row, at) => ({
    record: records[at],
    csv: lines[at],
    words: list.words(row),
    markup: String(render(row)),
  }));
  const section = html`<section id="${id}"><h2>${title} <small><output>${whole(rows.length)}</output>, ${list.order}</small></h2>
<div class="controls"><input type="search" name="${id}" aria-label="Search the ${id}" placeholder="${list.hint}">${list.filters}
<button data-save="csv">Save CSV</button><button data-save="json">Save JSON</button></div>
<div class="card rows">${rows.slice(0, ROWS_AT_ONCE).map(renderFirst)}</div>
<div class="controls"><button data-more${rows.length <= ROWS_AT_ONCE && " hidden"}>Show more</button></div>
${rows.length > ROWS_AT_ONCE && html`<noscript><p class="quiet">The others need JavaScript.</p></noscript>`}</section>`;
  return { section, packed: packedBlock(id, await pack({ header, rows: index })) };
}

function findingRow({ priority, fate, title, path, line, category, time, review }: ReportedFinding) {
  const { name, url } = review.change;
  const change = url ? html`<a href="${url}">${printableLine(name)}</a>` : printableLine(name);
  return html`<div class="row finding"><span><b>${prose(title)}</b>
<small>${change} · ${printableLine(`${path}:${line}`)} · ${category} · ${runLink(review.runId, `review of ${dayOf(time)}`)}</small></span>
<span class="result"><span class="chip ${priority}">${priority}</span> <span class="chip ${fate}">${FATE_NAMES[fate]}</span></span></div>`;
}

function reviewHeading({ change, time, status, findings, tokens, milliseconds }: ReportedReview) {
  const chips = Object.values(PRIORITY).flatMap((name) => {
    const own = findings.filter(({ priority }) => priority === name);
    return [...groupBy(own, ({ fate }) => fate)].map(
      ([fate, { length }]) =>
        html`<span class="chip ${{ open: name, fixed: "fixed", dismissed: "faint", resolved: "faint" }[fate]}">${length} ${name} ${FATE_NAMES[fate].toLowerCase()}</span> `,
    );
  });
  const note = status === "complete" ? findings.length === 0 && "no findings" : status;
  const facts = [change.name, minuteOf(time), `${compact(tokens)} tokens`, duration(milliseconds)];
  return html`<summary class="row"><span><b>${printableLine(change.title) || printableLine(change.name)}</b>
<small>${printableLine(facts.join(" · "))}</small></span>
<span class="result">${chips}${note && html`<span class="chip open">${note}</span>`}</span></summary>`;
}

export function renderLists({ findings, reviews }: Report, { packOf, newest }: Details) {
  return Promise.all([
    renderList({
      id: "findings",
      title: "Findings",
      order: "open ones first, by priority",
      hint: "Search titles, files and changes",
      filters: html`${select("fate", "Any fate", Object.entries(FATE_NAMES))}${select(
        "priority",
        "Any priority",
        Object.values(PRIORITY).map((name) => [name, name]),
      )}`,
      rows: findings,
      columns: FINDING_COLUMNS,
      render: findingRow,
      words: ({ fate, path, line }) => `${FATE_NAMES[fate]} ${path}:${line}`,
    }),
    renderList({
      id: "reviews",
      title: "Reviews",
      order: "newest first",
      hint: "Search changes, files, findings and run ids",
      rows: reviews,
      columns: REVIEW_COLUMNS,
      render: (review) =>
        html`<details class="review" id="run-${review.runId}" data-pack="${packOf.get(review.runId)}">${reviewHeading(review)}</details>`,
      renderFirst: (review) =>
        html`<details class="review" id="run-${review.runId}">${reviewHeading(review)}${raw(newest.get(review.runId))}</details>`,
      words: ({ words, findings }) =>
        [
          words,
          ...findings.flatMap(({ fingerprint, path, title, explanation }) => [
            fingerprint,
            path,
            title,
            explanation,
          ]),
        ].join(" "),
    }),
  ]);
}
