// riffle report and riffle explain over stored reviews on disk, and how fast Chromium opens its page and a backtest's.
import "./support/setup.ts";
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { diskStore } from "@riffle/runtime/store/disk";
import { renderBacktest } from "../../cli/backtest/page.ts";
import { sampleFinding } from "../support/artifact.ts";
import { RIFFLE } from "../support/built-command.ts";
import { launchChromium } from "../support/chromium.ts";
import { scratchFolder } from "../support/git-folder.ts";
import { storeSampleReviews } from "../support/sample-reviews.ts";
import { rounded, timedCommand } from "./support/timing.ts";

const browser = await launchChromium().catch(() =>
  console.log("Skipped opening the page, for want of Chromium."),
);

/** As large as it gets: each change has a bug with a fix of 60 lines, and two other findings. */
async function openBacktest(reviews: number, file: string) {
  const finding = sampleFinding();
  const listing = `## a.ts (modified)\n${"12+ const total = net + taxOf(net);\n".repeat(60)}`;
  const outcomes = Array.from({ length: reviews }, (_, at) => {
    const [head, title] = [String(at).padStart(9, "0"), `Add the totals of cart ${at}`];
    const fix = { commit: head, title, mergedAt: 0, words: "A regression from #1" };
    const verdict = at % 3 ? { state: "flagged", match: { finding, reason: title } } : { state: "missed" };
    return {
      change: { head, title, mergedAt: 0 },
      bugs: [{ fix, text: finding.explanation, listing, days: 3, ...verdict }],
      others: ["changed", "standing"].map((fate) => ({ finding, fate })),
      ...{ cleared: [], cost: { tokens: 30_000 } },
    };
  });
  const selection = {
    name: "shop",
    url: "https://forge.invalid/shop",
    branch: "main",
    tip: "0",
    changes: outcomes,
  };
  const forecast = { tokens: 1e6, changes: 30, assumptions: [] };
  writeFileSync(file, await renderBacktest({ selection, outcomes, forecast, model: "m", judge: "j" }, 0));
  const tab = await browser?.newPage();
  await tab?.goto(pathToFileURL(file).href);
  const opening = await tab?.evaluate<number>("document.body.offsetHeight && performance.now()");
  await tab?.close();
  return opening && rounded(opening);
}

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
    "opening a backtest, ms": await openBacktest(reviews, join(folder, "backtest.html")),
  };
}

console.table([await measure(50), await measure(500), await measure(5000)]);
await browser?.close();
