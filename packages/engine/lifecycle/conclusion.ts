import type { Artifact } from "../artifact/artifact.ts";
import { type Finding, isAtLeast, PRIORITY, type Severity } from "../artifact/finding.ts";
import { errorsIn } from "../artifact/rules.ts";
import { caveats, headline, type Override, riskWarnings } from "../render/headline.ts";
import { NOTICE_TITLE, type Notice, renderNotice } from "../render/notice.ts";
import { count } from "../render/wording.ts";
import { paragraphs } from "../text/lines.ts";

export interface Conclusion {
  state: "running" | "success" | "neutral" | "failure" | "skipped";
  /** Plain text. */
  title: string;
  /** Markdown. */
  summary: string;
  /** The team has set `gate.failOn`. */
  gate: boolean;
}

const HOW_TO_OVERRIDE = "A maintainer can lift the gate for this commit with `/riffle override <why>`.";

/** The check for a reviewed commit. GitHub counts `neutral` as a pass, so whatever must block is a `failure`. */
export function concludeReview(artifact: Artifact, override?: Override): Conclusion {
  const blocker = blockerOf(artifact);
  const fails = blocker !== undefined && !override;
  const needsPerson = artifact.policy.risks.some(({ action }) => action === "require_human_review");
  const clean =
    artifact.status === "complete" &&
    !needsPerson &&
    !artifact.findings.some(({ severity }) => isAtLeast(severity, "major"));
  const passing = artifact.status === "skipped" ? "skipped" : clean ? "success" : "neutral";
  const remark = blocker
    ? `${blocker}${fails ? "" : " (overridden)"}`
    : needsPerson && "a person must review";
  return {
    state: blocker ? (fails ? "failure" : "neutral") : passing,
    title: [headline(artifact), remark].filter(Boolean).join(": "),
    summary: paragraphs(
      ...riskWarnings(artifact),
      ...caveats(artifact, override),
      "Riffle's summary comment has the details.",
      fails && HOW_TO_OVERRIDE,
    ),
    gate: artifact.policy.failOn !== undefined,
  };
}

/** The findings at or above `failOn`, but for those on paths that the risk map exempts. */
export function blockingFindings({ policy, findings }: Artifact, failOn: Severity): Finding[] {
  const exempt = new Set(
    policy.risks
      .filter(({ action, explicit }) => explicit && action === "comment_only")
      .map(({ path }) => path),
  );
  return findings.filter(({ severity, path }) => isAtLeast(severity, failOn) && !exempt.has(path));
}

function blockerOf(artifact: Artifact): string | undefined {
  const { policy, status } = artifact;
  // The setting that could not be read may be the gate itself.
  if (errorsIn(policy.problems).length > 0) return "the review policy has errors";
  const { failOn } = policy;
  if (!failOn) return undefined;
  const blocking = blockingFindings(artifact, failOn);
  if (blocking.length > 0) return `${count(blocking.length, "finding")} at or above ${PRIORITY[failOn]}`;
  return status === "complete" || status === "skipped" ? undefined : "the gate needs a complete review";
}

/** The check for a commit that has no review, or none yet. */
export function concludeNotice(notice: Notice, gate: boolean, override?: Override): Conclusion {
  const unreviewed = gate && !override ? "failure" : "neutral";
  const states = {
    running: "running",
    waiting: unreviewed,
    held: unreviewed,
    superseded: unreviewed,
    failed: unreviewed,
    skipped: "skipped",
    "merge-queue": "success",
  } as const;
  const state = states[notice.state];
  const liftable = state === "failure" && notice.state !== "superseded";
  return {
    state,
    title: NOTICE_TITLE[notice.state],
    summary: paragraphs(renderNotice(notice, override), liftable && HOW_TO_OVERRIDE),
    gate,
  };
}
