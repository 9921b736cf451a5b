import type { Artifact } from "../artifact/artifact.ts";
import { compareSeverity, type Finding, FindingIdentity } from "../artifact/finding.ts";
import { clip } from "../text/lines.ts";
import type { History, TrackedThread } from "./history.ts";
import { type LedgerEntry, type SummaryMarker, type ThreadMarker, writeMarker } from "./marker.ts";

/** What a publish has done to the threads, by fingerprint. */
export interface Applied {
  /** With the link to each, unless the forge does not show it yet. */
  posted: ReadonlyMap<string, string | undefined>;
  changed: ReadonlyMap<string, { marker: ThreadMarker; resolved: boolean }>;
}

/** The marker's share of a summary comment. */
const MAX_MARKER_LENGTH = 24_000;

/** What a marker keeps of a finding. Long evidence loses its end and gains no ellipsis, so it remains a quote. */
export function markedFinding(finding: Finding, { change }: Artifact): ThreadMarker["finding"] {
  return {
    ...FindingIdentity.parse(finding),
    title: clip(finding.title, 300),
    evidence: finding.evidence.slice(0, 4000),
    otherPlaces: finding.otherPlaces.map((place) => ({ ...place, evidence: place.evidence.slice(0, 300) })),
    explanation: clip(finding.explanation, 600),
    late: finding.late || undefined,
    raised: finding.raised,
    commit: change.head,
  };
}

/** Every finding that the change has had, for the summary's marker. */
export function ledgerOf(current: Artifact, history: History, { posted, changed }: Applied): LedgerEntry[] {
  const ledger = new Map<string, LedgerEntry>(history.threadless);
  for (const { outcome, reason, ...carried } of current.earlier) {
    const entry = ledger.get(carried.fingerprint);
    if (!entry) continue;
    const { threaded, waiver } = entry;
    if (outcome === "fixed" && !waiver?.entitled)
      ledger.set(carried.fingerprint, { ...carried, standing: "fixed", threaded, waiver: undefined });
    else if (!waiver) ledger.set(carried.fingerprint, { ...carried, standing: entry.standing, threaded });
  }
  for (const finding of current.findings) {
    const before = ledger.get(finding.fingerprint);
    const threaded = posted.has(finding.fingerprint) || Boolean(before?.threaded);
    const unplaced = finding.anchor ? undefined : true;
    if (!before?.waiver)
      ledger.set(finding.fingerprint, {
        ...markedFinding(finding, current),
        standing: "open",
        threaded,
        unplaced,
      });
  }
  for (const [fingerprint, tracked] of history.threads) {
    const { marker, resolved } = changed.get(fingerprint) ?? {
      ...tracked,
      resolved: tracked.thread.resolved,
    };
    const resolution = resolved ? resolverOf(tracked, marker, history) : undefined;
    ledger.set(fingerprint, {
      ...marker.finding,
      standing: "open",
      threaded: true,
      resolution,
      waiver: marker.state === "fixed" && !tracked.waiver?.entitled ? undefined : tracked.waiver,
    });
  }
  return [...ledger.values()]
    .map((entry) => (entry.threaded ? { ...entry, explanation: undefined } : entry))
    .sort(
      (a, b) =>
        rank(a) - rank(b) ||
        compareSeverity(a.severity, b.severity) ||
        a.fingerprint.localeCompare(b.fingerprint),
    );
}

function resolverOf(tracked: TrackedThread, { state, finding }: ThreadMarker, { summary }: History) {
  if (tracked.waiver?.how === "resolved") return "member";
  if (state === "dismissed" || state === "withdrawn") return undefined;
  const before = summary?.marker.ledger.find(({ fingerprint }) => fingerprint === finding.fingerprint);
  return state === "fixed" || before?.resolution === "riffle" ? "riffle" : undefined;
}

/** The order in which entries are worth keeping: forgetting the first kind could repeat a comment. */
function rank({ threaded, standing }: LedgerEntry): number {
  return threaded || standing === "settled" ? 0 : standing === "open" ? 1 : 2;
}

/** A ledger too long for a comment loses its prose first, and then its last entries. */
export function writeSummaryMarker(marker: SummaryMarker): string {
  const whole = writeMarker("summary", marker);
  if (whole.length <= MAX_MARKER_LENGTH) return whole;
  let ledger = marker.ledger.map((entry) => ({
    ...entry,
    title: clip(entry.title, 80),
    evidence: entry.evidence.slice(0, 200),
    explanation: undefined,
  }));
  for (;;) {
    const shorter = writeMarker("summary", { ...marker, ledger });
    if (shorter.length <= MAX_MARKER_LENGTH || ledger.length === 0) return shorter;
    ledger = ledger.slice(0, Math.floor(ledger.length * 0.8));
  }
}
