import type { MaskedCode } from "../../code/masked-code.ts";
import { settingsFor } from "../../policy/file-settings.ts";
import type { Policy } from "../../policy/policy.ts";
import { redactionSettings } from "../../policy/redaction.ts";
import { createRedactor } from "../../redaction/redactor.ts";
import type { Candidate } from "../../tracking/candidate.ts";
import type { Examination } from "../../tracking/outcomes.ts";
import type { Check } from "./check.ts";
import { committedSecret } from "./committed-secret.ts";
import { conflictMarkers } from "./conflict-markers.ts";
import { CROSS_FILE_CHECKS } from "./cross-file/cross-file-checks.ts";
import { focusedTest } from "./focused-test.ts";

/** For each check. */
const MAX_FINDINGS = 200;

export async function runChecks(
  code: MaskedCode,
  policy: Policy,
): Promise<{ candidates: Candidate[]; notes: string[]; checked: Examination["checked"] }> {
  const { snapshot, change } = code;
  const settings = redactionSettings(policy);
  // A team may show its model unmasked code, but a comment never repeats a secret.
  const { mask } = createRedactor({ ...settings, enabled: true });
  const isExcluded = (path: string) => settingsFor(policy, path).excluded;
  const mayRead = (check: Check, path: string) =>
    !isExcluded(path) &&
    (code.file(path)?.kind ?? "text") === "text" &&
    (check.reads === "every-file" || !code.isDenied(path));
  const checks = [committedSecret(settings), conflictMarkers, focusedTest, ...CROSS_FILE_CHECKS].filter(
    ({ reads }) => reads !== "repository" || snapshot.complete,
  );

  const candidates: Candidate[] = [];
  const notes: string[] = [];
  const unfinished = new Set<string>();
  for (const check of checks) {
    const found = await check.run({
      files: change.files.filter(({ path }) => mayRead(check, path)),
      snapshot,
    });
    const reported = found.filter(({ path }) => !isExcluded(path));
    const leftOut = reported.splice(MAX_FINDINGS);
    for (const { path } of leftOut) unfinished.add(`${check.name} ${path}`);
    if (leftOut.length > 0)
      notes.push(
        `The ${check.name} check found ${leftOut.length} more than the ${MAX_FINDINGS} that are shown.`,
      );
    await code.load(reported.map(({ path }) => path));
    for (const finding of reported) {
      candidates.push({
        ...finding,
        title: mask(finding.title),
        explanation: mask(finding.explanation),
        impact: mask(finding.impact),
        suggestion: mask(finding.suggestion),
        evidence: mask(code.evidence(finding)),
        source: check.name,
        origin: check.name,
        reviewers: [check.name],
        added: code.adds(finding),
        proof: [],
        reason: "found by a model-free check",
      });
    }
  }
  return {
    candidates,
    notes,
    checked: (source, path) =>
      !unfinished.has(`${source} ${path}`) &&
      checks.some((check) => check.name === source && mayRead(check, path)),
  };
}
