import { DAY } from "@riffle/runtime/clock";
import { expect, it } from "vitest";
import { periodsOf } from "./periods.ts";

const WEDNESDAY = Date.parse("2024-01-03T15:30:00Z");

it.each([
  [0, "hour", "2024-01-03 04:00", 12],
  [10, "day", "2024-01-03", 11],
  [90, "week", "2024-01-01", 14],
])("spreads %i days by the %s", (days, unit, label, length) => {
  const result = periodsOf([{ time: WEDNESDAY + days * DAY }, { time: WEDNESDAY }], [{ time: WEDNESDAY }]);
  expect([result.unit, result.periods[0].label, result.periods.length]).toEqual([unit, label, length]);
  expect(result.periods.flatMap(({ reviews }) => reviews)).toHaveLength(2);
  expect(result.periods.flatMap(({ findings }) => findings)).toHaveLength(1);
});

it("keeps to about sixty bars over decades", () => {
  expect(periodsOf([{ time: 0 }, { time: WEDNESDAY }], []).periods.length).toBeLessThan(65);
});
