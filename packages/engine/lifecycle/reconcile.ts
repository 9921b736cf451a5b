import type { Artifact } from "../artifact/artifact.ts";
import {
  compareSeverity,
  type Finding,
  type FindingIdentity,
  hasGrown,
  isSerious,
  restored,
  type WaivedFinding,
} from "../artifact/finding.ts";
import { linesApart } from "../code/quote.ts";
import { waives } from "../gate/gate.ts";
import { earlierFindings, type History, type TrackedThread } from "./history.ts";
import { markedFinding } from "./ledger.ts";
import type { ThreadMarker } from "./marker.ts";

/** The marker is written before the thread is resolved or reopened, so a resolution is always known as Riffle's. */
export interface ThreadChange {
  tracked: TrackedThread;
  marker?: ThreadMarker | undefined;
  resolve?: boolean | undefined;
  /** Its severity or its places have changed, so the comment says it anew. */
  retold?: Finding | undefined;
}

export interface Reconciliation {
  /** The artifact in the light of what people have decided since it was made. */
  current: Artifact;
  post: Finding[];
  changes: ThreadChange[];
  /** May repeat a thread that the review did not see. Shown in the summary, and left for the next one to match. */
  doubtful: Finding[];
  /** Threads were posted or waived after the review had read them, in a way that another has to judge. */
  missedThreads: boolean;
}

/** The artifact's findings and waivers, as people's decisions stand now. */
function recount(artifact: Artifact, history: History): Pick<Artifact, "findings" | "waived" | "earlier"> {
  const findings = new Map(artifact.findings.map((finding) => [finding.fingerprint, finding]));
  const waived = new Map<string, WaivedFinding>(
    artifact.waived.map((finding) => [finding.fingerprint, finding]),
  );
  const outcomes = new Map(artifact.earlier.map((outcome) => [outcome.fingerprint, outcome]));
  for (const { standing, waiver, ...shown } of earlierFindings(history)) {
    const { fingerprint } = shown;
    const [finding, outcome] = [findings.get(fingerprint), outcomes.get(fingerprint)?.outcome];
    if (waiver && waives(artifact.policy, waiver, shown) && !(finding && hasGrown(finding, shown))) {
      if (!finding && !waived.has(fingerprint)) continue;
      findings.delete(fingerprint);
      waived.set(fingerprint, { ...(finding ?? waived.get(fingerprint) ?? shown), waiver });
      outcomes.set(fingerprint, {
        ...shown,
        standing,
        waiver,
        outcome: "settled",
        reason: "a member settled it",
      });
    } else if (finding) {
      findings.set(fingerprint, {
        ...finding,
        waiver: waiver ?? (finding.waiver?.how === "remembered" ? finding.waiver : undefined),
      });
    } else if (standing !== "fixed" && history.threads.has(fingerprint) && outcome !== "suppressed") {
      // An open thread counts even if the review did not know it as open.
      if (outcome === "fixed" && !history.threads.get(fingerprint)?.reopened) continue;
      findings.set(fingerprint, restored({ ...shown, waiver, late: false }));
      waived.delete(fingerprint);
      outcomes.delete(fingerprint);
    }
  }
  return {
    findings: [...findings.values()].sort((a, b) => compareSeverity(a.severity, b.severity)),
    waived: [...waived.values()],
    earlier: [...outcomes.values()],
  };
}

export function reconcile(artifact: Artifact, history: History): Reconciliation {
  const current = { ...artifact, ...recount(artifact, history) };
  const changes: ThreadChange[] = [];
  const unseen: FindingIdentity[] = [];
  let hasOutgrown = false;
  for (const [fingerprint, tracked] of history.threads) {
    const named = <T extends FindingIdentity>(all: T[]) =>
      all.find((other) => other.fingerprint === fingerprint);
    const [finding, outcome] = [named(artifact.findings), named(artifact.earlier)?.outcome];
    if (!finding && !outcome) unseen.push(tracked.marker.finding);
    const fixed = !finding && outcome === "fixed" && !tracked.reopened;
    if (tracked.waiver) hasOutgrown ||= finding !== undefined && hasGrown(finding, tracked.marker.finding);
    // A waived thread is left as it is, unless its finding still counted and has now been fixed.
    if (tracked.waiver && (!fixed || waives(artifact.policy, tracked.waiver, tracked.marker.finding)))
      continue;
    const change = changeOf(tracked, finding, fixed, artifact);
    if (change.marker || change.resolve !== undefined) changes.push(change);
  }

  const threadedBefore = current.findings.filter(
    (f) => f.state === "new" && history.threads.has(f.fingerprint),
  );
  const wanted = current.findings.filter((finding) => wantsThread(finding, history));
  const doubtful = wanted.filter((finding) => unseen.some((other) => mayRepeat(finding, other)));
  // What an interrupted publish of this artifact already posted counts against the cap.
  const room = Math.max(artifact.policy.maxInlineComments - threadedBefore.length, 0);
  const post = wanted.filter((finding) => !doubtful.includes(finding)).slice(0, room);
  return { current, post, changes, doubtful, missedThreads: unseen.length > 0 || hasOutgrown };
}

function changeOf(
  tracked: TrackedThread,
  found: Finding | undefined,
  fixed: boolean,
  artifact: Artifact,
): ThreadChange {
  const { thread, marker, reopened } = tracked;
  const shown = marker.finding;
  if (fixed) {
    const closed =
      marker.state === "fixed"
        ? undefined
        : { finding: { ...shown, waiver: undefined }, state: "fixed" as const };
    return { tracked, marker: closed, resolve: thread.resolved ? undefined : true };
  }
  const state = reopened ? "reopened" : found ? "open" : marker.state;
  const differs =
    found && (found.severity !== shown.severity || found.otherPlaces.length !== shown.otherPlaces.length);
  const finding = found ? markedFinding(found, artifact) : shown;
  return {
    tracked,
    marker: differs || state !== marker.state ? { finding, state } : undefined,
    resolve: found && thread.resolved ? false : undefined,
    retold: differs ? found : undefined,
  };
}

function wantsThread({ fingerprint, anchor, severity, late, raised }: Finding, history: History): boolean {
  if (!anchor || late || raised || severity === "info" || history.threads.has(fingerprint)) return false;
  const listed = history.threadless.get(fingerprint);
  if (listed?.threaded || listed?.waiver) return false;
  if (listed?.standing !== "open") return true;
  // What the summary once listed stays there, or each push would bring another batch of comments.
  // Only a P1 or P2 moves to a thread: when it has gained its lines, or has only now become serious.
  return isSerious(severity) && (listed.unplaced || !isSerious(listed.severity));
}

function mayRepeat(finding: Finding, other: FindingIdentity): boolean {
  if (finding.path !== other.path) return false;
  const sameLines = linesApart(finding, other) === 0;
  return sameLines || finding.evidence.includes(other.evidence) || other.evidence.includes(finding.evidence);
}
