import { expect, test } from "vitest";
import { policyFrom } from "../../../test/support/policy.ts";
import { hasGate, settingsFor } from "./file-settings.ts";
import { describeProblem } from "./report.ts";
import { riskOf } from "./risk.ts";

test("a file has the repository's settings", async () => {
  const policy = await policyFrom({
    ".riffle.yaml": "include: {files: dist/**}\nexclude: {files: docs/**}\ngate: {failOn: major}",
  });
  const common = { severity: "normal", depth: "standard", failOn: "major" };
  expect(settingsFor(policy, "dist/a.js")).toEqual({ ...common, included: true, excluded: false });
  expect(settingsFor(policy, "docs/a.md")).toEqual({ ...common, included: false, excluded: true });
  expect([hasGate(policy), hasGate(await policyFrom())]).toEqual([true, false]);
});

test("the risk map deepens a review and never shortens one", async () => {
  const policy = await policyFrom({
    ".riffle/risk-map.yaml": `rules:
      - {pattern: auth/**, depth: deep}
      - {pattern: "*.ts", action: escalate, depth: quick}
      - {pattern: idle/**}`,
  });
  expect(["auth/a.ts", "b.ts"].map((path) => settingsFor(policy, path).depth)).toEqual(["deep", "standard"]);
  expect(riskOf(policy, { path: "auth/a.ts" }).action).toBe("escalate");
  expect(policy.problems.map(describeProblem)).toEqual([
    ".riffle/risk-map.yaml:4: rules[2].action: is required",
  ]);
});
