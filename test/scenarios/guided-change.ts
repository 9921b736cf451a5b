import { listedLines, purposeOf, type ScriptedDefect, scriptedAnswer } from "../support/scripted-answers.ts";
import { BAD_LOOP } from "./shop.ts";

// A change that is large enough for a walkthrough, and a reviewer who gives one when asked.

export const coupons = (limit = 3) =>
  `${Array.from({ length: 40 }, (_, n) => `export const coupon${n} = ${n};\n`).join("")}export const maxUses = ${limit};\n`;

export const GUIDED = { ...BAD_LOOP, "src/coupons.js": coupons(), "docs/coupons.md": "Coupons expire.\n" };

const STEPS = [
  {
    purpose: "Define the coupons and how often each may be used",
    paths: ["src/coupons.js"],
    attention: [{ path: "src/coupons.js", line: 41, why: "The limit is per order, not per customer." }],
  },
  { purpose: "Take them off the cart's total", paths: ["./src/cart.js"], attention: [] },
  { purpose: "Tell customers", paths: ["docs/coupons.md"], attention: [] },
];

export function guide(prompt: string, defects: readonly ScriptedDefect[]): object {
  const answer = scriptedAnswer(prompt, defects);
  if (purposeOf(prompt) !== "find" || !prompt.includes('"walkthrough":[')) return answer;
  const listed = listedLines(prompt);
  const walkthrough = STEPS.filter(({ paths }) => listed.some(({ path }) => paths[0]!.endsWith(path)));
  return { ...answer, walkthrough };
}
