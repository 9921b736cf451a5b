import type { Artifact } from "../artifact/artifact.ts";
import { decide, isGated } from "../gate/gate.ts";
import { caveats, headline, type Override, riskWarnings } from "../render/headline.ts";
import { NOTICE_TITLE, type Notice, renderNotice } from "../render/notice.ts";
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

/**
 * The check for a reviewed commit. `hadGate` is whether a gate was last known: it stands in when the policy
 * cannot be read.
 */
export function concludeReview(artifact: Artifact, override?: Override, hadGate = false): Conclusion {
  const { check, blocker, verdict } = decide(artifact);
  const state = blocker && override ? "neutral" : check;
  const remark = blocker
    ? `${blocker.reason}${override ? " (overridden)" : ""}`
    : verdict === "human-review-required" && "a person must review";
  return {
    state,
    title: [headline(artifact), remark].filter(Boolean).join(": "),
    summary: paragraphs(
      ...riskWarnings(artifact),
      ...caveats(artifact, override),
      "Riffle's summary comment has the details.",
      state === "failure" && HOW_TO_OVERRIDE,
    ),
    gate: isGated(artifact.policy) || (hadGate && blocker?.cause === "policy"),
  };
}

/** Worst first. GitHub counts `neutral` as a pass, so whatever must block is a `failure`. */
const STATES: Conclusion["state"][] = ["failure", "running", "neutral", "success", "skipped"];

/** A forge keeps one check for a commit, however many changes share it. */
export function worstOf(conclusions: readonly Conclusion[]): Conclusion | undefined {
  const [worst] = conclusions.toSorted((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state));
  return worst && { ...worst, gate: conclusions.some(({ gate }) => gate) };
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
    draft: gate ? unreviewed : "skipped",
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
