import { createHash } from "node:crypto";
import { count } from "@riffle/engine/render/wording";
import { html, raw } from "hono/html";
import { printableLine } from "../../output/printable.ts";
import type { ReviewFacts } from "../data/facts.ts";
import type { TrackedFinding } from "../data/fates.ts";
import { minuteOf } from "../data/figures.ts";
import { spanOf } from "../data/periods.ts";
import { renderFates } from "./fate-table.ts";
import { UNPACK_SCRIPT } from "./packed.ts";
import { STYLE } from "./style.ts";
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

const hashOf = (source: string) => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

const POLICY = [
  "default-src 'none'",
  `style-src ${hashOf(STYLE)}`,
  `script-src ${hashOf(UNPACK_SCRIPT)}`,
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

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
  const document = await html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Riffle report: ${name}</title>
<style>${raw(STYLE)}</style><script>${raw(UNPACK_SCRIPT)}</script></head>
<body><header><h1>Riffle report</h1><p class="quiet">${name}${span}</p></header>
<main>${problems.length > 0 && warning(problems)}${body(page)}</main>
<footer class="quiet">Made ${minuteOf(now)}. <code>riffle explain &lt;run id&gt;</code> prints one review.</footer>
</body></html>
`;
  return String(document);
}
