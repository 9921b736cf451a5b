import type { Store } from "@riffle/runtime/store/store";
import { type ReportScope, readReport } from "./data/read-report.ts";
import { ROWS_AT_ONCE } from "./page/lists.ts";
import { type Details, pack } from "./page/packed.ts";
import { renderPage } from "./page/page.ts";
import { reviewDetail } from "./page/review.ts";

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
