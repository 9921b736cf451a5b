// The change has three defects. Two are within reach of the model-free checks, and one of those shows only in
// a file that the change does not touch. The third, a discount taken as a fraction, needs a model.

const money = (name: string) => `export function ${name}(cents) {
  return \`$\${(cents / 100).toFixed(2)}\`;
}
`;

const cart = (rest = "") => `export function total(items) {
  return items.reduce((sum, item) => sum + item.cents * item.quantity, 0);
}
${rest}`;

const cartTest = (names: string, rest = "") => `import { expect, it } from "vitest";
import { ${names} } from "./cart.js";

it("adds up the items", () => {
  expect(total([{ cents: 250, quantity: 2 }])).toBe(500);
});
${rest}`;

const discountTest = (declare: string) => `
${declare}("charges the full price with no discount", () => {
  expect(discounted([{ cents: 250, quantity: 2 }], 0)).toBe(500);
});
`;

export const SHOP = {
  "package.json": '{ "name": "shop", "private": true, "type": "module" }\n',
  "src/money.js": money("formatPrice"),
  "src/cart.js": cart(),
  "src/cart.test.js": cartTest("total"),
  "src/invoice.js": `import { total } from "./cart.js";
import { formatPrice } from "./money.js";

export function amountDue(items) {
  return \`Amount due: \${formatPrice(total(items))}\`;
}
`,
};

export const CHANGE = {
  title: "Add percentage discounts",
  description: "Adds discounts of 0 to 100 percent, and renames formatPrice to formatMoney.",
  files: {
    "src/money.js": money("formatMoney"),
    "src/cart.js": cart(`
/** \`percent\` runs from 0 to 100. */
export function discounted(items, percent) {
  return Math.round(total(items) * (1 - percent));
}
`),
    "src/cart.test.js": cartTest("discounted, total", discountTest("it.only")),
  },
};

export const FIX = { "src/cart.test.js": cartTest("discounted, total", discountTest("it")) };
