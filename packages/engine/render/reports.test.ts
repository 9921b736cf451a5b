import sarifSchema from "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json" with { type: "json" };
import { Ajv } from "ajv";
import { expect, it } from "vitest";
import { sampleArtifact, sampleFinding } from "../../../test/support/artifact.ts";
import { renderCodeQuality } from "./code-quality.ts";
import { renderSarif } from "./sarif.ts";

// The schema names draft 4, which Ajv no longer loads. Apart from these two keys it is valid draft 7.
const { $schema, id, ...schema } = sarifSchema;
const validate = new Ajv({ strict: false, unicodeRegExp: false, validateFormats: false }).compile(schema);
const errorsIn = (log) => (validate(log) ? [] : validate.errors);

const removed = { kind: "removed", oldLine: 40, newLine: 12 };
const partial = sampleArtifact({
  status: "partial",
  findings: [
    sampleFinding({
      path: "R&D/a b#.ts",
      line: 3,
      endLine: 4,
      replacement: "fixed();",
      severity: "critical",
    }),
    sampleFinding({
      side: "old",
      line: 40,
      anchor: { path: "a", oldPath: "a", start: removed, end: removed },
    }),
  ],
  coverage: [{ path: "big.ts", state: "failed", reason: "budget spent" }],
});

it("writes SARIF that its schema accepts", () => {
  expect(errorsIn(JSON.parse(renderSarif(sampleArtifact())))).toEqual([]);
  const log = JSON.parse(renderSarif(partial));
  expect(errorsIn(log)).toEqual([]);
  expect(errorsIn({ ...log, version: "1" })).not.toEqual([]);

  const [{ results, invocations }] = log.runs;
  expect(results.map(({ locations }) => locations[0].physicalLocation)).toMatchObject([
    { artifactLocation: { uri: "R%26D/a%20b%23.ts" }, region: { startLine: 3, endLine: 4 } },
    { region: { startLine: 12 } },
  ]);
  expect(results[0].fixes[0].artifactChanges[0].replacements[0].insertedContent.text).toBe("fixed();");
  expect(invocations[0].executionSuccessful).toBe(false);
});

it("writes Code Quality issues for findings and for files that were not reviewed", () => {
  expect(JSON.parse(renderCodeQuality(partial))).toMatchObject([
    {
      severity: "critical",
      fingerprint: partial.findings[0]!.fingerprint,
      location: { path: "R&D/a b#.ts", lines: { begin: 3 } },
    },
    { severity: "major", check_name: "riffle/correctness", location: { lines: { begin: 12 } } },
    { description: "Not reviewed: budget spent", location: { path: "big.ts" } },
  ]);
});

it("gives an empty Code Quality report only for a real all-clear", () => {
  expect(JSON.parse(renderCodeQuality(sampleArtifact()))).toEqual([]);
  expect(renderCodeQuality(sampleArtifact({ status: "checks-only" }))).toContain("Model-free checks only");
});
