import type { ScriptedDefect } from "../support/scripted-answers.ts";

// A small change with two defects, far enough apart to lie in hunks of their own.

const filler = (name: string, lines: number) =>
  Array.from({ length: lines }, (_, index) => `export const ${name}${index} = ${index};`);

export function cart({ loop = "i < items.length", tax = "sum * 1.2", above = 0 } = {}): string {
  return [
    ...filler("header", above),
    "export function total(items) {",
    "  let sum = 0;",
    `  for (let i = 0; ${loop}; i++) sum += items[i].price;`,
    "  return sum;",
    "}",
    ...filler("rate", 20),
    "export function withTax(sum) {",
    `  return ${tax};`,
    "}",
    "",
  ].join("\n");
}

export const LOOP = {
  quote: "i <= items.length",
  title: "The loop reads past the last item",
} satisfies ScriptedDefect;
export const TAX = { quote: "sum * 12", title: "Tax is ten times too high" } satisfies ScriptedDefect;

export const CLEAN = { "src/cart.js": cart() };
export const BAD_LOOP = { "src/cart.js": cart({ loop: LOOP.quote }) };
export const BAD_TAX = { "src/cart.js": cart({ tax: TAX.quote }) };
export const BOTH_BAD = { "src/cart.js": cart({ loop: LOOP.quote, tax: TAX.quote }) };
/** The loop is right again, and the file still differs from the base. */
export const MENDED = { "src/cart.js": cart({ loop: "i !== items.length" }) };

export const GATE = { ".riffle.yaml": "gate:\n  failOn: major\n" };
