import type { Artifact } from "@riffle/engine/artifact/artifact";
import { OUTSIDE_PART } from "@riffle/engine/artifact/rules";
import { describeProblem } from "@riffle/engine/policy/report";
import { REQUIREMENT_STATES } from "@riffle/engine/render/attachments";
import { count } from "@riffle/engine/text/count";

const MAX_LINES = 20;

export function describePart({ only = [], coverage }: Artifact): string {
  const { length } = coverage.filter(({ reason }) => reason !== OUTSIDE_PART);
  return `Only ${only.join(" ")}: ${length} of ${count(coverage.length, "changed file")}. The result and the exit code are for that part.`;
}

/** All that is not a finding, as titles and lines. Empty sections are left out. */
export function textSections(artifact: Artifact): [string, string[]][] {
  const {
    earlier,
    findings,
    questions,
    intent,
    coverage,
    policy,
    notes,
    status,
    statusReason = "",
  } = artifact;
  const listed = new Set(findings.map(({ fingerprint }) => fingerprint));
  const earlierWith = (outcome: string) =>
    earlier
      .filter((old) => old.standing === "open" && old.outcome === outcome && !listed.has(old.fingerprint))
      .map(({ path, line, title, reason }) => `${path}:${line} ${title} (${reason})`);
  const risks = (action: string) =>
    policy.risks.filter((risk) => risk.action === action).map(({ path, reason }) => `${path}: ${reason}`);
  const passedOver = coverage.filter(
    ({ state, reason }) =>
      state === "failed" ||
      (state === "skipped" &&
        reason !== OUTSIDE_PART &&
        !(status === "checks-only" && reason.endsWith(statusReason))),
  );
  const sections: [string, string[]][] = [
    ["Fixed", earlierWith("fixed")],
    ["Still open", earlierWith("open")],
    [
      "Suppressed",
      artifact.candidates
        .filter(({ outcome }) => outcome === "suppressed")
        .map(({ path, line, title, reason }) => `${path}:${line} ${title}: ${reason}`),
    ],
    [
      "What the linked issues ask",
      artifact.requirements.map(({ issue, state, text }) => `${issue} ${REQUIREMENT_STATES[state]}: ${text}`),
    ],
    ["Questions for the author", questions.map(({ rule, question }) => `${question} (${rule})`)],
    [
      "Intent Document",
      intent?.stale ? [`${intent.path} was written for an earlier state of the change`] : [],
    ],
    ["The diff contradicts the Intent Document", intent?.contradictions ?? []],
    ["The author assumed", intent?.assumptions ?? []],
    ["The author did not verify", intent?.unverified ?? []],
    ["A person must review", risks("require_human_review")],
    ["High-risk code", risks("escalate")],
    ["Not reviewed", passedOver.map(({ path, reason }) => `${path}: ${reason}`)],
    [
      "Policy",
      [
        ...policy.problems.map(describeProblem),
        ...policy.editedFiles.map((path) => `the change edits ${path}`),
      ],
    ],
    ["Notes", notes],
  ];
  return sections
    .filter(([, lines]) => lines.length > 0)
    .map(([title, lines]) => {
      const more = lines.length > MAX_LINES ? [`and ${lines.length - MAX_LINES} more`] : [];
      return [title, [...lines.slice(0, MAX_LINES), ...more]];
    });
}
