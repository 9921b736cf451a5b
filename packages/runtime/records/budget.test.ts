import { expect, it } from "vitest";
import { manualClock } from "../../../test/support/manual-clock.ts";
import { memoryStore } from "../../../test/support/memory-store.ts";
import { DAY } from "../clock.ts";
import { VISIBILITY_MS } from "../queue/queue.ts";
import { budgetSlot, dailyAllowance } from "./budget.ts";

function budgets() {
  const store = memoryStore();
  const clock = manualClock(Date.parse("2030-01-01T01:00:00Z"));
  const settings = { RIFFLE_REPOSITORY_DAILY_TOKENS: 1000, RIFFLE_DAILY_TOKENS: 1500 };
  const reserve = (id, tokens) =>
    dailyAllowance({ ...store }, { forge: "github", id }, settings, clock).reserve(tokens);
  return { clock, reserve, store };
}

it("lets no parallel reservations overdraw", async () => {
  const { reserve } = budgets();
  const results = await Promise.all(Array.from({ length: 30 }, () => reserve("1", 100)));
  expect(results.filter((result) => "settle" in result)).toHaveLength(10);
  expect(results.find((result) => result.refused).refused).toContain("RIFFLE_REPOSITORY_DAILY_TOKENS");
});

it("counts what was spent and not what was reserved, until the next day", async () => {
  const { reserve, clock } = budgets();
  await (await reserve("1", 1000)).settle(400);
  expect(await reserve("1", 601)).toHaveProperty("refused");
  await (await reserve("1", 600)).settle(600);
  clock.advance(DAY);
  expect(await reserve("1", 1000)).toHaveProperty("settle");
});

it("holds all repositories to the deployment's budget, and a refusal takes nothing", async () => {
  const { reserve } = budgets();
  const first = await reserve("1", 1000);
  expect((await reserve("2", 1000)).refused).toContain("(RIFFLE_DAILY_TOKENS)");
  await first.settle(0);
  expect(await reserve("2", 1000)).toHaveProperty("settle");
});

it("frees the reservation of a job that crashed", async () => {
  const { reserve, clock } = budgets();
  await reserve("1", 1000);
  expect(await reserve("1", 1)).toHaveProperty("refused");
  clock.advance(VISIBILITY_MS);
  expect(await reserve("1", 1000)).toHaveProperty("settle");
});

it("holds nothing of a repository's budget when the deployment's cannot be read", async () => {
  const { reserve, store, clock } = budgets();
  const { key } = budgetSlot(clock.now());
  await store.put(key, Buffer.from("damaged"));
  await expect(reserve("1", 1000)).rejects.toThrow();
  await store.delete(key);
  expect(await reserve("1", 1000)).toHaveProperty("settle");
});
