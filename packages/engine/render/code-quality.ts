import type { Artifact } from "../artifact/artifact.ts";
import { digest } from "../text/digest.ts";
import { headLines, plainFinding } from "./finding.ts";
import { headline } from "./headline.ts";

/** GitLab's Code Quality report. It has no status, so what fell short is listed as issues too. */
export function renderCodeQuality(artifact: Artifact): string {
  const { findings, coverage, status, statusReason } = artifact;
  const issues = findings.map((finding) => {
    const { startLine, endLine } = headLines(finding);
    return {
      type: "issue",
      check_name: `riffle/${finding.category}`,
      description: `${finding.priority}: ${finding.title}`,
      content: { body: plainFinding(finding) },
      severity: finding.severity,
      fingerprint: finding.fingerprint,
      location: { path: finding.path, lines: { begin: startLine, end: endLine } },
    };
  });
  const gap = (path: string, description: string) => ({
    type: "issue",
    check_name: "riffle/not-reviewed",
    description,
    severity: "info",
    fingerprint: digest("not-reviewed", path).slice(0, 16),
    location: { path, lines: { begin: 1 } },
  });
  const gaps = coverage
    .filter(({ state }) => state === "failed")
    .map(({ path, reason }) => gap(path, `Not reviewed: ${reason}`));
  const [first] = coverage;
  if (first && gaps.length === 0 && (status !== "complete" || artifact.only) && status !== "skipped") {
    gaps.push(
      gap(first.path, [headline({ ...artifact, findings: [] }), statusReason].filter(Boolean).join(": ")),
    );
  }
  return `${JSON.stringify([...issues, ...gaps], null, 2)}\n`;
}
