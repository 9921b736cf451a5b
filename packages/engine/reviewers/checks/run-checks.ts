import type { Candidate } from "../../findings/candidate.ts";
import type { MaskedCode } from "../../findings/code.ts";
import type { Examination } from "../../findings/outcome.ts";
import { exclusionOf } from "../../plan/excluded.ts";
import type { Policy } from "../../policy/policy.ts";
import { redactionSettings } from "../../policy/redaction.ts";
import { createRedactor } from "../../redaction/redactor.ts";
import type { Check } from "./check.ts";
import { committedSecret } from "./committed-secret.ts";
import { conflictMarkers } from "./conflict-markers.ts";
import { CROSS_FILE_CHECKS } from "./cross-file/cross-file-checks.ts";
import { focusedTest } from "./focused-test.ts";

export async function runChecks(
  code: MaskedCode,
  policy: Policy,
): Promise<{ candidates: Candidate[]; checked: Examination["checked"] }> {
  const { snapshot, change } = code;
  const settings = redactionSettings(policy);
  // A team may show its model unmasked code, but a comment never repeats a secret.
  const { mask } = createRedactor({ ...settings, enabled: true });
  const isExcluded = exclusionOf(policy);
  const mayRead = (check: Check, path: string) =>
    !isExcluded(path) &&
    (code.file(path)?.kind ?? "text") === "text" &&
    (check.reads === "every-file" || !code.isDenied(path));
  const checks = [committedSecret(settings), conflictMarkers, focusedTest, ...CROSS_FILE_CHECKS].filter(
    ({ reads }) => reads !== "repository" || snapshot.complete,
  );

  const candidates: Candidate[] = [];
  for (const check of checks) {
    const found = await check.run({
      files: change.files.filter(({ path }) => mayRead(check, path)),
      snapshot,
    });
    await code.load(found.map(({ path }) => path));
    for (const finding of found.filter(({ path }) => !isExcluded(path))) {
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
        sameAs: `${check.name} ${candidates.length}`,
        reason: "found by a model-free check",
      });
    }
  }
  return {
    candidates,
    checked: (source, path) => checks.some((check) => check.name === source && mayRead(check, path)),
  };
}
