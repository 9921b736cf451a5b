import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { DAY } from "@riffle/runtime/clock";
import { newRunId, saveArtifact } from "@riffle/runtime/records/artifacts";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { exportCsv } from "../../cli/report/data/tables.ts";
import { buildReport } from "../../cli/report/page/page.ts";
import { sampleArtifact, sampleFinding } from "../support/artifact.ts";
import { launchChromium } from "../support/chromium.ts";
import { memoryStore } from "../support/memory-store.ts";
import { SAMPLE_END, storeSampleReviews } from "../support/sample-reviews.ts";

const MARKUP = `"'></title></pre></dd><script>window.ran=1</script><img src=http://127.0.0.1:1/ onerror=window.ran=1>`;
const HOSTILE = `=${MARKUP}\u202e${"w".repeat(300)}`;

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

async function open(options = {}, hash = "") {
  const page = await browser.newPage(options);
  onTestFinished(() => page.close());
  const [requests, complaints]: string[][] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  await page.goto(url.href + hash);
  async function unfold() {
    const openAll = () =>
      page.locator("details").evaluateAll((all) => all.map((one) => one.toggleAttribute("open", true)));
    await page.locator("#reviews [data-more]").click();
    await page.locator(".review").nth(121).waitFor();
    await openAll();
    await page.locator(".review > div").nth(121).waitFor();
    await openAll();
  }
  const counted = (list) =>
    expect.poll(() => page.locator(`#${list} output`).innerText(), { timeout: 30_000 });
  return { page, requests, complaints, unfold, counted };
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
    const [fixed, dismissed, resolved, open] = ["fixed", "dismissed", "resolved", "open"].map(
      (name) => own.filter(({ fate }) => fate === name).length,
    );
    const cells = await page.locator(`#by-${key} tr:has(span:text-is("security")) td`).allTextContents();
    const share = `${Math.round((100 * fixed) / (fixed + dismissed))}%`;
    expect(cells.slice(0, 6)).toEqual([own.length, fixed, dismissed, resolved, open, share].map(String));
    expect(fixed + dismissed + resolved + open).toBe(own.length);
  }

  expect(await page.locator(".review").count()).toBe(50);
  await unfold();
  expect(await page.locator(".review").count()).toBe(122);
  const detail = await page.locator(".review").nth(100).innerText();
  expect(detail).toMatch(/Candidates[\s\S]*its only caller checks[\s\S]*Context sent[\s\S]*Tokens by stage/);
});

it("narrows the figures and both lists to a repository", async () => {
  const { page, counted } = await open();
  const own = report.reviews.filter(({ repository }) => repository.id === "billing");
  const row = await page.locator('#by-repository tr:has-text("acme/billing") td').allTextContents();
  const findings = new Set(own.flatMap(({ number, fingerprints }) => fingerprints.map((one) => number + one)))
    .size;
  expect([row[0], row[7]]).toEqual([`${findings}`, `${own.length}`]);

  await page.selectOption("[name=repository]", "acme/billing");
  await counted("reviews").toBe(`${own.length} of 122`);
  await counted("findings").toBe(`${findings} of ${report.findings.length}`);
  await expect.poll(() => page.locator(".totals b").first().innerText()).toBe(`${own.length}`);
  await page.reload();
  await counted("reviews").toBe(`${own.length} of 122`);
});

it("lists the findings behind a figure, each with its fate and its change", async () => {
  const { page, counted } = await open();
  const wanted = report.findings.filter(({ fate, priority }) => fate === "dismissed" && priority === "P3");
  await page.locator('#by-priority tr:has-text("P3") td').nth(2).locator("a").click();
  await counted("findings").toBe(`${wanted.length} of ${report.findings.length}`);
  expect(await page.locator(".finding .result").allTextContents()).toEqual(wanted.map(() => "P3 Dismissed"));
  const links = await page
    .locator(".finding a:first-child")
    .evaluateAll((all) => all.map(({ href }) => href));
  expect(links).toEqual(wanted.map(({ review }) => review.change.url));

  await page.locator(".finding a:last-child").last().click();
  const { runId, fingerprint } = wanted.at(-1);
  const finding = page.locator(`#run-${runId}[open] article:has-text("${fingerprint}")`);
  expect(await finding.locator("h4").innerText()).toMatch(/Dismissed$/);
  await page.goBack();
  await counted("findings").toBe(`${wanted.length} of ${report.findings.length}`);
});

it("finds an old review by its words, and opens it by its address", async () => {
  const { runId, change, findings } = report.reviews
    .slice(0, -1)
    .findLast(({ findings }) => findings.length > 0);
  const { page, counted } = await open();
  await page.fill("[name=reviews]", `${findings[0].path.toUpperCase()} ${change.name}`);
  await counted("reviews").toMatch(/^[12] of 122/);
  expect(await page.locator(`#run-${runId}`).count()).toBe(1);
  await page.fill("[name=reviews]", "no such words");
  await counted("reviews").toBe("0 of 122");

  const linked = (await open({}, `#run-${runId}`)).page.locator(`#run-${runId}[open] > div`);
  expect(await linked.innerText()).toContain(findings[0].fingerprint);
  expect((await linked.boundingBox()).y).toBeLessThan(720);
});

it("saves what the filters match, as the command would export it", async () => {
  const { page, counted, complaints } = await open();
  const saved = async (list, format) => {
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.click(`#${list} [data-save=${format}]`),
    ]);
    return readFileSync(await download.path(), "utf8");
  };
  const csv = await saved("findings", "csv");
  expect(csv).toBe(`\ufeff${exportCsv(report, "findings")}`);
  expect(csv).toContain(`,"'=`);
  expect(csv).not.toMatch(/(^|,)"?=/m);

  await page.selectOption("[name=fate]", "open");
  const wanted = report.findings.filter(({ fate }) => fate === "open");
  await counted("findings").toContain(`${wanted.length} of`);
  expect(JSON.parse(await saved("findings", "json"))).toMatchObject(
    wanted.map(({ fingerprint }) => ({ fingerprint })),
  );
  expect(JSON.parse(await saved("reviews", "json"))).toHaveLength(122);
  expect(complaints).toEqual([]);
});

it("shows the figures and the newest reviews without JavaScript", async () => {
  const { page } = await open({ javaScriptEnabled: false });
  await page.locator(".review > summary").nth(49).click();
  expect(await page.locator(".review[open]").innerText()).toContain("Context sent");
  expect(await page.locator("input:visible, button:visible").count()).toBe(0);
});

it("shows hostile text as text, and makes no request", async () => {
  const { page, requests, complaints, unfold } = await open();
  await page.selectOption("[name=repository]", { index: 1 });
  await page.selectOption("[name=repository]", "");
  await expect.poll(() => page.locator("#reviews output").innerText()).toBe("122");
  await unfold();
  for (const review of [page.locator(".review").first(), page.locator(".review").last()]) {
    expect(await review.locator("h4").innerText()).toContain(MARKUP);
    expect(await review.locator("a:not([href^='#run-'])").count()).toBe(0);
  }
  expect(await page.title()).toContain(MARKUP);
  expect(await page.locator("body").innerText()).not.toContain("\u202e");
  expect(await page.locator("body script:not([type='application/gzip']), img, [onerror]").count()).toBe(0);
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

  const brokenWords = await page.evaluate(() => {
    const broken = new Set();
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const node = texts.currentNode;
      // The hostile text has no space to break at.
      if (node.data.includes("window.ran") || node.parentElement.matches("script, title")) continue;
      for (const { 0: word, index } of node.data.matchAll(/(?<!\S)\p{L}{2,}(?!\S)/gu)) {
        const range = new Range();
        range.setStart(node, index);
        range.setEnd(node, index + word.length);
        if (new Set([...range.getClientRects()].map(({ top }) => top)).size > 1) broken.add(word);
      }
    }
    return [...broken];
  });
  expect(brokenWords).toEqual([]);
});
