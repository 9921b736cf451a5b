import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { DAY } from "@riffle/runtime/clock";
import { newRunId, saveArtifact } from "@riffle/runtime/records/artifacts";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { buildReport } from "../../cli/report/build.ts";
import { sampleArtifact, sampleFinding } from "../support/artifact.ts";
import { launchChromium } from "../support/chromium.ts";
import { memoryStore } from "../support/memory-store.ts";
import { SAMPLE_END, storeSampleReviews } from "../support/sample-reviews.ts";

const MARKUP = `"'></title></pre></dd><script>window.ran=1</script><img src=http://127.0.0.1:1/ onerror=window.ran=1>`;
const HOSTILE = `${MARKUP}\u202e${"w".repeat(300)}`;

function hostileArtifact(time: number) {
  const text = HOSTILE;
  const finding = sampleFinding({
    ...{ path: text, title: text, evidence: text, explanation: `\`${text}\``, impact: text },
    ...{ suggestion: text, replacement: text, skill: text, rule: text, reviewers: [text] },
  });
  const snippet = { path: text, startLine: 1, endLine: 2, reason: text, score: 1, tokens: 1, cut: false };
  return sampleArtifact({
    runId: newRunId(time),
    createdAt: new Date(time).toISOString(),
    change: { id: text, title: text, url: "javascript:window.ran=1//acme/shop/pull/1", base: text },
    ...{ summary: text, model: text, status: "partial", statusReason: text, notes: [text] },
    findings: [finding],
    candidates: [{ ...finding, outcome: "kept", reason: text }],
    coverage: [{ path: text, state: "failed", reason: text }],
    context: [snippet],
    questions: [{ rule: text, question: text }],
  });
}

const store = memoryStore();
await storeSampleReviews(store, 120);
// The newest is in the page itself, and the oldest in a packed group.
for (const time of [SAMPLE_END, SAMPLE_END - 50 * DAY])
  await saveArtifact(
    store,
    { repository: { forge: "local", id: "1" }, number: "main" },
    hostileArtifact(time),
  );
const report = await buildReport(store, { name: HOSTILE, now: SAMPLE_END });

const folder = mkdtempSync(join(tmpdir(), "riffle-report-"));
const url = pathToFileURL(join(folder, "report.html"));
writeFileSync(url, report.page);
const browser = await launchChromium();
afterAll(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

async function open(options = {}) {
  const page = await browser.newPage(options);
  onTestFinished(() => page.close());
  const [requests, complaints]: string[][] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  await page.goto(url.href);
  async function unfold() {
    for (const group of await page.locator(".older").all()) {
      await group.locator("> summary").click();
      await group.locator(".review").first().waitFor();
    }
    await page.locator("details").evaluateAll((all) => all.map((one) => one.toggleAttribute("open", true)));
  }
  return { page, requests, complaints, unfold };
}

it("shows the totals, the trends, the findings' fates and every review", async () => {
  const { page, unfold } = await open();
  const totals = await page.locator(".totals b").allTextContents();
  expect(totals.slice(0, 2)).toEqual(["122", String(report.findings.length)]);
  expect(await page.locator("figure:has(rect) h3").allTextContents()).toEqual([
    "Reviews",
    "New findings by priority",
    "Cost",
    "Latency",
  ]);

  for (const key of ["category", "skill"]) {
    const own = report.findings.filter((finding) => finding[key] === "security");
    const [fixed, dismissed] = ["fixed", "dismissed"].map(
      (name) => own.filter(({ fate }) => fate === name).length,
    );
    const cells = await page.locator(`#by-${key} tr:has(span:text-is("security")) td`).allTextContents();
    const share = `${Math.round((100 * fixed) / (fixed + dismissed))}%`;
    expect(cells.slice(0, 4)).toEqual([own.length, fixed, dismissed, share].map(String));
  }

  expect(await page.locator(".review").count()).toBe(50);
  await unfold();
  expect(await page.locator(".review").count()).toBe(122);
  const detail = await page.locator(".older .review").first().innerText();
  expect(detail).toMatch(/Candidates[\s\S]*its only caller checks[\s\S]*Context sent[\s\S]*Tokens by stage/);
});

it("shows hostile text as text, and makes no request", async () => {
  const { page, requests, complaints, unfold } = await open();
  await unfold();
  for (const review of [page.locator(".review").first(), page.locator(".review").last()]) {
    expect(await review.locator("h4").innerText()).toContain(MARKUP);
    expect(await review.locator("a").count()).toBe(0);
  }
  expect(await page.title()).toContain(MARKUP);
  expect(await page.locator("body").innerText()).not.toContain("\u202e");
  expect(await page.locator("body script, img, [onerror]").count()).toBe(0);
  expect(await page.evaluate("window.ran")).toBeUndefined();
  expect([requests, complaints]).toEqual([[url.href], []]);
});

it("would not run or load markup that escaped", async () => {
  const { page, complaints } = await open();
  await page.evaluate(
    (markup) => document.body.append(document.createRange().createContextualFragment(markup)),
    MARKUP,
  );
  await expect
    .poll(() => complaints.filter((text) => text.includes("Content Security Policy")).length, {
      timeout: 30_000,
    })
    .toBe(3);
  expect(await page.evaluate("window.ran")).toBeUndefined();
});

it.each(["light", "dark"])("suits a %s scheme, and fits a phone", async (colorScheme) => {
  const { page, unfold } = await open({ colorScheme, viewport: { width: 360, height: 740 } });
  const [background, text] = await page.locator("body").evaluate((body) => {
    const { backgroundColor, color } = getComputedStyle(body);
    return [backgroundColor, color].map((rgb) => Number(rgb.match(/\d+/g)![1]));
  });
  expect(colorScheme === "light" ? background - text : text - background).toBeGreaterThan(180);
  await unfold();
  const overflowing = await page
    .locator("html, .card")
    .evaluateAll((all) =>
      all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.id || one.tagName),
    );
  expect(overflowing).toEqual([]);
});
