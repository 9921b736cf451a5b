import { expect, test } from "vitest";
import { importFaults } from "./import-rules.ts";

const faults = (...pairs: string[]) =>
  importFaults(pairs.map((pair) => ({ from: pair.split(" ")[0], to: pair.split(" ")[1] })));

test("imports that run one way pass", () => {
  expect(
    faults(
      "cli/a.ts functions/review/b.ts",
      "functions/review/b.ts packages/runtime/c.ts",
      "packages/runtime/c.ts packages/models/d.ts",
    ),
  ).toEqual([]);
});

test.each([
  [/against the direction/, "packages/engine/a.ts packages/models/b.ts"],
  [/another function/, "functions/review/a.ts functions/publish/b.ts"],
  [/not product code/, "cli/a.ts test/support/b.ts"],
  [/^cycle/, "cli/x/a.ts cli/y/b.ts", "cli/y/c.ts cli/x/d.ts"],
])("finds %s", (fault, ...pairs) => {
  expect(faults(...pairs)).toEqual([expect.stringMatching(fault)]);
});
