// riffle report and riffle explain over stored reviews on disk, and the page's opening in Chromium.
import "./support/setup.ts";
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { diskStore } from "@riffle/runtime/store/disk";
import { RIFFLE } from "../support/built-command.ts";
import { launchChromium } from "../support/chromium.ts";
import { scratchFolder } from "../support/git-folder.ts";
import { storeSampleReviews } from "../support/sample-reviews.ts";
import { rounded, timedCommand } from "./support/timing.ts";

const browser = await launchChromium().catch(() =>
  console.log("Skipped opening the page, for want of Chromium."),
);

async function measure(reviews: number) {
  const folder = scratchFolder();
  // The store's own writes wait for the disk, which would make the set-up the longest part.
  const put = async (key: string, bytes: Uint8Array) => {
    mkdirSync(dirname(join(folder, key)), { recursive: true });
    writeFileSync(join(folder, key), bytes);
  };
  await storeSampleReviews({ ...diskStore({ data: folder, cache: folder }), put }, reviews);

  const env = { ...process.env, RIFFLE_DATA_DIR: folder };
  const riffle = (...args: string[]) => timedCommand([process.execPath, RIFFLE, ...args], { env });
  const page = join(folder, "report.html");
  const report = await riffle("report");
  const explain = await riffle("explain", /href="(http[^"]+)"/.exec(readFileSync(page, "utf8"))![1]!);
  const tab = await browser?.newPage();
  const session = await tab?.context().newCDPSession(tab);
  await session?.send("Performance.enable");
  await tab?.goto(pathToFileURL(page).href);
  const opening = await tab?.evaluate<number>("performance.now()");
  const { metrics = [] } = (await session?.send("Performance.getMetrics")) ?? {};
  const cpu = metrics.find(({ name }) => name === "ProcessTime")?.value;
  const started = performance.now();
  await tab?.fill("[name=reviews]", "refund page");
  await tab?.locator("#reviews output", { hasText: "of" }).waitFor();
  const search = performance.now() - started;
  await tab?.close();
  return {
    reviews,
    "report, ms": report.wall,
    "report, CPU ms": report.cpu,
    "explain, ms": explain.wall,
    "page MB": rounded(statSync(page).size / 1e6, 1),
    "opening, ms": opening && rounded(opening),
    "opening, CPU ms": cpu && rounded(1000 * cpu),
    "first search, ms": tab && rounded(search),
  };
}

console.table([await measure(50), await measure(500), await measure(5000)]);
await browser?.close();
