import { count } from "@riffle/engine/render/wording";
import { html } from "hono/html";
import { printableLine } from "../../output/printable.ts";
import type { ReviewFacts } from "../data/facts.ts";
import type { TrackedFinding } from "../data/fates.ts";
import { minuteOf } from "../data/figures.ts";
import { spanOf } from "../data/periods.ts";
import { renderDocument } from "./document.ts";
import { renderFates } from "./fate-table.ts";
import { UNPACK_SCRIPT } from "./packed.ts";
import { renderTotals, renderTrends } from "./trends.ts";

interface Page {
  name: string;
  now: number;
  reviews: readonly ReviewFacts[];
  findings: readonly TrackedFinding[];
  /** The reviews' detail, newest first. */
  lists: readonly ReturnType<typeof html>[];
  problems: readonly string[];
}

function body({ reviews, findings, lists }: Page) {
  if (reviews.length === 0) {
    return html`<p class="card">No reviews are stored for this selection. For a deployment, add <code>--stage</code>.</p>`;
  }
  return html`${renderTotals(reviews, findings)}${renderTrends(reviews, findings)}${renderFates(findings)}
<h2>Reviews <small>newest first</small></h2><div class="card" id="reviews">${lists}</div>`;
}

function warning(problems: readonly string[]) {
  return html`<details class="card P2" id="problems">
<summary>The figures leave out ${count(problems.length, "stored object")} that could not be read</summary>
<ul>${problems.map((problem) => html`<li>${printableLine(problem)}</li>`)}</ul></details>`;
}

export async function renderPage(page: Page): Promise<string> {
  const { now, reviews, problems } = page;
  const name = printableLine(page.name);
  const { first, last } = spanOf(reviews);
  const span = reviews.length > 0 && ` · ${minuteOf(first).slice(0, 10)} to ${minuteOf(last).slice(0, 10)}`;
  return renderDocument({
    heading: "Riffle report",
    name,
    subtitle: span,
    main: html`${problems.length > 0 && warning(problems)}${body(page)}`,
    footer: html`Made ${minuteOf(now)}. <code>riffle explain &lt;run id&gt;</code> prints one review.`,
    script: UNPACK_SCRIPT,
  });
}
