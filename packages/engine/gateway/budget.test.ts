import { expect, test } from "vitest";
import { Budget } from "./budget.ts";

test("parallel calls that all spend their worst case cannot overdraw", async () => {
  const budget = new Budget(50_000);
  let spent = 0;
  const granted = await Promise.all(
    Array.from({ length: 10 }, async () => {
      const grant = await budget.reserve(10_000, 8000);
      if ("refused" in grant) return false;
      spent += 10_000 + grant.outputTokens;
      await grant.settle(10_000 + grant.outputTokens);
      return true;
    }),
  );
  expect(spent).toBe(50_000);
  expect(granted.filter(Boolean)).toHaveLength(3);
});

test("a call waits for another's unused reservation instead of being refused", async () => {
  const budget = new Budget(30_000);
  const first = await budget.reserve(5000, 16_000);
  const second = budget.reserve(5000, 16_000);
  await first.settle(5200);
  expect(await second).toMatchObject({ outputTokens: 16_000 });
});
