import { expect, it } from "vitest";
import { sampleArtifact, sampleFinding } from "../../../test/support/artifact.ts";
import { concludeNotice, concludeReview } from "./conclusion.ts";

const findings = (severity) => [sampleFinding({ severity })];
const risks = (action, explicit = true) => [{ path: "src/cart.ts", action, reason: "", explicit }];
const problems = (level) => [{ level, file: ".riffle.yaml", message: "bad" }];
const override = { by: "maintainer", reason: "hotfix" };

it.each([
  ["no findings", {}, "success", "success"],
  ["a P3", { findings: findings("minor") }, "success", "success"],
  ["a P2", { findings: findings("major") }, "neutral", "failure"],
  [
    "a P1 on an exempt path",
    { findings: findings("critical"), policy: { risks: risks("comment_only") } },
    "neutral",
    "neutral",
  ],
  [
    "a P1 under the default action",
    { findings: findings("critical"), policy: { risks: risks("comment_only", false) } },
    "neutral",
    "failure",
  ],
  ["a path that needs a person", { policy: { risks: risks("require_human_review") } }, "neutral", "neutral"],
  ["a partial review", { status: "partial" }, "neutral", "failure"],
  ["an inconclusive review", { status: "inconclusive" }, "neutral", "failure"],
  ["model-free checks only", { status: "checks-only" }, "neutral", "failure"],
  ["a skip", { status: "skipped" }, "skipped", "skipped"],
  ["a policy warning", { policy: { problems: problems("warning") } }, "success", "success"],
  ["a policy error", { policy: { problems: problems("error") } }, "failure", "failure"],
])("concludes %s without and with a gate", (_, fields, open, gated) => {
  const withGate = sampleArtifact({ ...fields, policy: { ...fields.policy, failOn: "major" } });
  expect(concludeReview(sampleArtifact(fields))).toMatchObject({ state: open, gate: false });
  expect(concludeReview(withGate)).toMatchObject({ state: gated, gate: true });
  expect(concludeReview(withGate, override).state).toBe(gated === "failure" ? "neutral" : gated);
});

it.each(["waiting", "held", "superseded", "failed"])("passes no %s commit through a gate", (state) => {
  const notice = { head: "a".repeat(40), state, reason: "why" };
  expect(concludeNotice(notice, false).state).toBe("neutral");
  expect(concludeNotice(notice, true).state).toBe("failure");
  expect(concludeNotice(notice, true, override).state).toBe("neutral");
});
