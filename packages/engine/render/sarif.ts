import type { Artifact } from "../artifact/artifact.ts";
import type { Finding } from "../artifact/finding.ts";
import { isUnfinished } from "../artifact/rules.ts";
import { committable, headLines, plainFinding } from "./finding.ts";
import { headline } from "./headline.ts";

const LEVEL = { critical: "error", major: "error", minor: "warning", info: "note" };

/** SARIF 2.1.0. A review that fell short is an unsuccessful invocation, so no reader takes it for an all-clear. */
export function renderSarif(artifact: Artifact): string {
  const { findings, status, statusReason, verdict, coverage } = artifact;
  const rules = [...new Set(findings.map(({ category }) => category))].map((id) => ({
    id,
    shortDescription: { text: `Riffle: ${id}` },
  }));
  const shortfall = [headline(artifact), statusReason].filter(Boolean).join(": ");
  const failures = coverage.filter(({ state }) => state === "failed");
  const invocation = {
    executionSuccessful: !isUnfinished(status),
    toolExecutionNotifications: [
      ...(status === "complete" && !artifact.only ? [] : [{ level: "warning", message: message(shortfall) }]),
      ...failures.map(({ path, reason }) => ({
        level: "error",
        message: message(`Not reviewed: ${reason}`),
        locations: [{ physicalLocation: { artifactLocation: file(path) } }],
      })),
    ],
  };
  const run = {
    tool: { driver: { name: "Riffle", rules } },
    invocations: [invocation],
    results: findings.map(result),
    properties: { status, verdict, runId: artifact.runId, head: artifact.change.head },
  };
  const log = { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
  return `${JSON.stringify(log, null, 2)}\n`;
}

function result(finding: Finding) {
  const [artifactLocation, region] = [file(finding.path), headLines(finding)];
  const text = committable(finding);
  // A region of whole lines leaves out the last line's ending, so deleting by it would leave a blank line.
  const replacements = text ? [{ deletedRegion: region, insertedContent: { text } }] : undefined;
  return {
    ruleId: finding.category,
    level: LEVEL[finding.severity],
    message: message(plainFinding(finding)),
    locations: [{ physicalLocation: { artifactLocation, region } }],
    partialFingerprints: { "riffle/v1": finding.fingerprint },
    fixes: replacements && [{ artifactChanges: [{ artifactLocation, replacements }] }],
    properties: { priority: finding.priority, severity: finding.severity, side: finding.side },
  };
}

function file(path: string) {
  return { uri: path.split("/").map(encodeURIComponent).join("/"), uriBaseId: "%SRCROOT%" };
}

/** Even in plain text, SARIF reads `[text](target)` as a link. */
function message(text: string) {
  return { text: text.replaceAll("](", "] (") };
}
