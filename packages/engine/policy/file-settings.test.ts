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

test("a folder's settings hold there and below, and its gate can only be stricter", async () => {
  const changedPaths = ["pay/old/a.ts", "pay/docs/a.md", "web/a.ts", "payroll/a.ts"];
  const policy = await policyFrom(
    {
      ".riffle.yaml": "gate: {failOn: critical}\nexclude: {files: '*.md'}",
      "pay/.riffle.yaml": `gate: {failOn: minor}
review: {severity: strict, depth: deep, language: ja}
exclude: {files: [old/**, "!docs/*.md"]}`,
      "pay/old/.riffle.yml": "gate: {failOn: major}\nreview: {depth: quick}\ninclude: {files: /dist/**}",
      "web/.riffle.json": '{"gate": {"failOn": "off"}}',
    },
    { changedPaths },
  );
  expect(
    [...changedPaths, "pay/old/dist/a.js", "web/a.md"].map((path) => settingsFor(policy, path)),
  ).toMatchObject([
    { excluded: true, included: false, severity: "strict", depth: "quick", failOn: "minor" },
    { excluded: false, depth: "deep", failOn: "minor" },
    { failOn: "critical" },
    { severity: "normal", depth: "standard", failOn: "critical" },
    { included: true },
    { excluded: true },
  ]);
  expect(policy.problems.map(describeProblem)).toEqual([
    expect.stringContaining("pay/.riffle.yaml:2: review.language: ignored: a folder can set only"),
    "web/.riffle.json:1: gate.failOn: ignored: a folder's gate can only be stricter than critical",
    "pay/old/.riffle.yml:1: gate.failOn: ignored: a folder's gate can only be stricter than minor",
  ]);
});

test("a change of many folders meets the gate of the last, and no other change does", async () => {
  const files = { "z/z/.riffle.yaml": "gate: {failOn: major}", "a/a.ts": "" };
  const many = Array.from({ length: 400 }, (_, n) => `a/${n}/a.ts`);
  expect(hasGate(await policyFrom(files, { changedPaths: [...many, "z/z/a.ts"] }))).toBe(true);
  expect(hasGate(await policyFrom(files, { changedPaths: many }))).toBe(false);
});
