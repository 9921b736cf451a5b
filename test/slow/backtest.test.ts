import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { afterAll, expect, it, onTestFinished, vi } from "vitest";
import { reply, startModelServer } from "../simulators/model.ts";
import { RIFFLE } from "../support/built-command.ts";
import { launchChromium } from "../support/chromium.ts";
import { removeScratchFolders, scratchFolder } from "../support/git-folder.ts";
import { riffle } from "../support/riffle-command.ts";
import { purposeOf, sectionOf } from "../support/scripted-answers.ts";
import { SHOP_DEFECTS, shopAnswer, shopHistory } from "../support/shop-history.ts";

const MARKUP = ` "'></pre><script>window.ran=1</script><img src=x onerror=window.ran=1>\u202e${"w".repeat(90)}`;

const shop = shopHistory(MARKUP);
shop.git("remote", "add", "origin", "https://someone:hunter2@forge.invalid/acme/shop.git");
const defects = SHOP_DEFECTS.map((defect) => ({ ...defect, explanation: MARKUP, impact: MARKUP }));
const server = await startModelServer(({ text }) => shopAnswer(text, defects, MARKUP));
const folder = scratchFolder();
const url = pathToFileURL(join(folder, "page.html"));
for (const [name, value] of Object.entries({ ...server.env, RIFFLE_DATA_DIR: folder, RIFFLE_PRICES: "2,10" }))
  vi.stubEnv(name, value);
await riffle(
  "backtest",
  shop.root,
  "--regressions",
  "--policy",
  shop.root,
  "--out",
  join(folder, "page.html"),
);
const browser = await launchChromium();
afterAll(async () => {
  await Promise.all([browser.close(), server.close()]);
  removeScratchFolders();
});

async function open(width: number) {
  const page = await browser.newPage({ viewport: { width, height: 800 } });
  onTestFinished(() => page.close());
  const [requests, complaints]: string[][] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("console", (message) => complaints.push(message.text()));
  await page.goto(url.href);
  await page.locator("details").evaluateAll((all) => all.map((one) => one.toggleAttribute("open", true)));
  return { page, requests, complaints };
}

it("loads nothing, and shows what commits and models wrote as text", async () => {
  const { page, requests, complaints } = await open(1280);
  expect(requests).toEqual([url.href]);
  expect(complaints).toEqual([]);
  expect(await page.locator("script, img").count()).toBe(0);
  expect(await page.locator(".bug h3").first().innerText()).toContain("<script>window.ran=1</script>");
  expect(await page.content()).not.toMatch(/hunter2|\u202e/);
  expect(await page.locator(".bug a").first().getAttribute("href")).toBe(
    `https://forge.invalid/acme/shop/commit/${shop.totals}`,
  );
});

it("leads with the result, and sets the finding beside the fix", async () => {
  const { page } = await open(1280);
  expect(await page.locator(".verdict").innerText()).toMatch(/Of 2 bugs .* flagged 1\.[\s\S]*is a model too/);
  const [finding, fix] = await page.locator(".bug").first().locator(".sides > div").all();
  expect(await finding!.innerText()).toContain("The tax is subtracted");
  expect(await fix!.locator("ins").first().innerText()).toContain("net + taxOf(net)");
  expect((await fix!.boundingBox())!.y).toBe((await finding!.boundingBox())!.y);
  await page.locator(".marks .missed").click();
  expect(await page.locator(":target").innerText()).toMatch(/Missed Add halves[\s\S]*lived 20 days/);
});

it("goes on after Ctrl-C, and pays for no answer twice", async () => {
  const env = { ...process.env, RIFFLE_DATA_DIR: scratchFolder() };
  const start = () => spawn(process.execPath, [RIFFLE, "backtest", shop.root, "--regressions"], { env });
  const answered: string[] = [];
  const first = start();
  server.script = ({ text }) => {
    if (purposeOf(text) === "verify") return first.kill("SIGINT") && reply({ broken: "hang-up" });
    answered.push(text);
    return shopAnswer(text);
  };
  expect(await once(first, "exit")).toEqual([130, null]);

  server.calls.length = 0;
  server.script = ({ text }) => shopAnswer(text);
  expect(await text(start().stdout)).toContain("Riffle would have flagged 1.");
  const ofTotals = (prompt: string) =>
    sectionOf(prompt, "Code to review").includes("net - taxOf") && purposeOf(prompt) !== "verify";
  const again = server.calls.map(({ text }) => text);
  expect(answered.filter(ofTotals).length).toBeGreaterThan(0);
  expect(answered.filter(ofTotals).filter((prompt) => again.includes(prompt))).toEqual([]);
});

it("fits a phone", async () => {
  const { page } = await open(360);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});
