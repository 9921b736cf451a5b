import type { Artifact } from "../artifact/artifact.ts";
import {
  compareSeverity,
  type Finding,
  type FindingOutcome,
  isAtLeast,
  PRIORITY,
} from "../artifact/finding.ts";
import { linesApart } from "../findings/quote.ts";
import type { History, TrackedThread } from "./history.ts";
import { markedFinding } from "./ledger.ts";
import type { ThreadMarker } from "./marker.ts";

/** The marker is written before the thread is resolved or reopened, so a resolution is always known as Riffle's. */
export interface ThreadChange {
  tracked: TrackedThread;
  marker?: ThreadMarker | undefined;
  resolve?: boolean | undefined;
}

export interface Reconciliation {
  /** The artifact in the light of what people have decided since it was made. */
  current: Artifact;
  post: Finding[];
  changes: ThreadChange[];
  /** May repeat a thread that the review did not see. Shown in the summary, and left for the next one to match. */
  doubtful: Finding[];
  /** Threads were posted after the review had read the discussion, so another has to judge them. */
  missedThreads: boolean;
}

export function reconcile(artifact: Artifact, history: History): Reconciliation {
  const outcomes = new Map(artifact.earlier.map((outcome) => [outcome.fingerprint, outcome]));
  const found = new Map(artifact.findings.map((finding) => [finding.fingerprint, finding]));
  const known = (fingerprint: string) =>
    history.threads.get(fingerprint) ?? history.threadless.get(fingerprint);
  const isSettled = ({ fingerprint }: { fingerprint: string }) => known(fingerprint)?.standing === "settled";

  const findings = artifact.findings.filter((finding) => !isSettled(finding));
  const changes: ThreadChange[] = [];
  const unseen: ThreadMarker["finding"][] = [];
  for (const [fingerprint, tracked] of history.threads) {
    const [finding, outcome] = [found.get(fingerprint), outcomes.get(fingerprint)?.outcome];
    if (!finding && !outcome) unseen.push(tracked.marker.finding);
    if (tracked.standing === "settled") continue;
    const fixed = !finding && outcome === "fixed" && !tracked.reopened;
    if (!finding && !fixed && tracked.standing === "open" && outcome !== "suppressed") {
      findings.push(stillOpen(tracked.marker.finding));
      outcomes.delete(fingerprint);
    }
    const change = changeOf(tracked, finding && markedFinding(finding, artifact), fixed);
    if (change.marker || change.resolve !== undefined) changes.push(change);
  }

  const threadedBefore = findings.filter((f) => f.state === "new" && history.threads.has(f.fingerprint));
  const wanted = findings.filter((finding) => wantsThread(finding, history));
  const doubtful = wanted.filter((finding) => unseen.some((other) => mayRepeat(finding, other)));
  // What an interrupted publish of this artifact already posted counts against the cap.
  const room = Math.max(artifact.policy.maxInlineComments - threadedBefore.length, 0);
  const post = wanted.filter((finding) => !doubtful.includes(finding)).slice(0, room);

  for (const finding of artifact.findings.filter(isSettled)) {
    const reason = "A member settled it after the review";
    outcomes.set(finding.fingerprint, {
      ...markedFinding(finding, artifact),
      standing: "settled",
      outcome: "settled",
      reason,
    });
  }
  const earlier: FindingOutcome[] = [...outcomes.values()];
  findings.sort((a, b) => compareSeverity(a.severity, b.severity));
  return {
    current: { ...artifact, findings, earlier },
    post,
    changes,
    doubtful,
    missedThreads: unseen.length > 0,
  };
}

function changeOf(
  tracked: TrackedThread,
  found: ThreadMarker["finding"] | undefined,
  fixed: boolean,
): ThreadChange {
  const { thread, marker, reopened } = tracked;
  const become = (state: ThreadMarker["state"], finding = marker.finding) =>
    marker.state === state ? undefined : { finding, state };
  if (fixed) return { tracked, marker: become("fixed"), resolve: thread.resolved ? undefined : true };
  const resolve = found && thread.resolved ? false : undefined;
  if (reopened) return { tracked, marker: become("reopened"), resolve };
  return { tracked, marker: found && become("open", found), resolve };
}

function wantsThread({ fingerprint, anchor, severity, late }: Finding, history: History): boolean {
  if (!anchor || late || severity === "info" || history.threads.has(fingerprint)) return false;
  // What the summary once listed stays there, or each push would bring another batch of comments.
  const listed = history.threadless.get(fingerprint);
  if (listed?.standing !== "open") return true;
  return isAtLeast(severity, "major") && !isAtLeast(listed.severity, "major");
}

function mayRepeat(finding: Finding, other: ThreadMarker["finding"]): boolean {
  if (finding.path !== other.path) return false;
  const sameLines = linesApart(finding, other) === 0;
  return sameLines || finding.evidence.includes(other.evidence) || other.evidence.includes(finding.evidence);
}

/** An open thread counts even if the review did not know it as open. */
function stillOpen({ commit, explanation = "", ...identity }: ThreadMarker["finding"]): Finding {
  const priority = PRIORITY[identity.severity];
  return {
    ...identity,
    priority,
    explanation,
    impact: "",
    suggestion: "",
    reviewers: [],
    state: "open",
    late: false,
  };
}
