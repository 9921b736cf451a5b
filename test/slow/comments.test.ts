import { afterAll, expect, it, onTestFinished } from "vitest";
import { GUIDED, guide } from "../scenarios/guided-change.ts";
import { CLEAN, LOOP } from "../scenarios/shop.ts";
import { toHtml } from "../support/active-markup.ts";
import { launchChromium } from "../support/chromium.ts";
import { summaryOf, threadsOf } from "../support/posted.ts";
import { startWorld } from "../support/world.ts";

const PHONE = { width: 375, height: 667 };
/** The rules of the forges' style sheets that decide what fits. */
const STYLE = `body { font: 14px/1.5 sans-serif; margin: 16px; overflow-wrap: break-word }
  code { font-size: 85% } pre { overflow: auto; padding: 16px } ol, ul { padding-left: 2em }`;

const DEEP = "services/checkout/src/main/promotions/seasonal/CouponEligibilityCalculatorFactory.js";
const DEFECTS = [
  {
    ...LOOP,
    quote: GUIDED["src/cart.js"].split("\n")[2]!,
    replacement: "  for (const item of items) sum += item.price;",
  },
  { quote: "expires > now", title: "Expired coupons are the only ones accepted", severity: "critical" },
];

const browser = await launchChromium();
afterAll(() => browser.close());

it.each(["github", "gitlab"] as const)("a summary and a thread from %s fit a phone", async (forge) => {
  const world = await startWorld(forge, { base: CLEAN });
  onTestFinished(() => world.close());
  world.script = (prompt) => guide(prompt, DEFECTS);
  const change = await world.review({
    ...GUIDED,
    [DEEP]: "export const isExpired = (expires, now) => expires > now;\n",
  });
  const page = await browser.newPage({ viewport: PHONE });
  const show = (markdown: string) =>
    page.setContent(`<!doctype html><style>${STYLE}</style>${toHtml(markdown)}`);
  const width = () => page.locator("html").evaluate((html) => html.scrollWidth);

  await show(summaryOf(change));
  const footer = (await page.locator("sub").boundingBox())!;
  expect(footer.y + footer.height).toBeLessThan(PHONE.height);
  expect(await page.getByRole("link", { name: /^(Expired coupons|The loop reads)/ }).count()).toBe(2);
  expect(await page.locator("pre").isVisible()).toBe(false);
  for (const fold of await page.locator("summary").all()) await fold.click();
  expect(await page.locator("details > ol > li:visible").count()).toBe(4);
  expect(await page.locator("details pre").innerText()).toContain(`${DEEP}:1`);
  expect(await width()).toBe(PHONE.width);

  await show(threadsOf(change).find(({ path }) => path === "src/cart.js")!.body);
  expect(await page.locator("pre").innerText()).toContain("item of items");
  expect(await width()).toBe(PHONE.width);
});
