// riffle report and riffle explain over 5,000 stored reviews on disk, and the page's opening in Chromium.
import "../offline.ts";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { diskStore } from "@riffle/runtime/store/disk";
import { buildReport } from "../../cli/report/build.ts";
import { findReview } from "../../cli/report/data/find-review.ts";
import { launchChromium } from "../support/chromium.ts";
import { SAMPLE_END, storeSampleReviews } from "../support/sample-reviews.ts";

const REVIEWS = 5000;
const folder = mkdtempSync(join(tmpdir(), "riffle-bench-"));
const store = diskStore({ data: folder, cache: folder });
const megabytes = (bytes: number) => Number((bytes / 1e6).toFixed(1));
const rows: Record<string, object> = {};

async function measure<T>(name: string, work: () => Promise<T>): Promise<T> {
  const [started, before] = [performance.now(), process.cpuUsage()];
  const result = await work();
  const { user, system } = process.cpuUsage(before);
  rows[name] = { ms: Math.round(performance.now() - started), "CPU ms": Math.round((user + system) / 1000) };
  return result;
}

let stored = 0;
await storeSampleReviews(
  {
    ...store,
    // The store's own writes wait for the disk, which would make the set-up the longest part.
    async put(key, bytes) {
      stored += bytes.length;
      mkdirSync(dirname(join(folder, key)), { recursive: true });
      writeFileSync(join(folder, key), bytes);
    },
  },
  REVIEWS,
);

const { page } = await measure("report", () => buildReport(store, { name: "Sample data", now: SAMPLE_END }));
await measure("explain", () => findReview(store, /href="([^"]+)"/.exec(page)![1]!));
const peak = process.resourceUsage().maxRSS * 1024;

const url = pathToFileURL(join(folder, "report.html"));
writeFileSync(url, page);
const browser = await launchChromium();
const tab = await browser.newPage();
await tab.goto(url.href);
rows["open in Chromium"] = { ms: Math.round(await tab.evaluate("performance.now()")) };
await browser.close();
rmSync(folder, { recursive: true });

console.table(rows);
console.table({
  MB: { stored: megabytes(stored), page: megabytes(Buffer.byteLength(page)), "peak memory": megabytes(peak) },
});
