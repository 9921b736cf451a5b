import { compareSeverity, type Finding, type FindingOutcome } from "@riffle/engine/artifact/finding";
import { asSuppression } from "@riffle/engine/policy/memory";
import { memoized } from "@riffle/engine/text/memoized";
import { feedbackSlot } from "@riffle/runtime/records/feedback";
import { memorySlot } from "@riffle/runtime/records/memory";
import { readRecord } from "@riffle/runtime/records/record";
import { isDryRun } from "./facts.ts";
import { type BulkReader, repositoryKey, type StoredReview } from "./stored.ts";

export const FATES = ["fixed", "dismissed", "resolved", "open"] as const;
export type Fate = (typeof FATES)[number];

export const FATE_NAMES: Record<Fate, string> = {
  fixed: "Fixed",
  dismissed: "Dismissed",
  resolved: "Resolved by hand",
  open: "Open",
};

/** One finding of one change, however many reviews repeated it. */
export interface FatedFinding
  extends Pick<
    Finding,
    "fingerprint" | "severity" | "priority" | "category" | "skill" | "title" | "explanation" | "path" | "line"
  > {
  /** Of the review that first reported it. */
  runId: string;
  time: number;
  fate: Fate;
  up: number;
  down: number;
}

/** A change's findings by fingerprint. */
export type Fates = ReadonlyMap<string, FatedFinding>;

export function fateName(fates: Fates | undefined, fingerprint: string): string | undefined {
  const fate = fates?.get(fingerprint)?.fate;
  return fate && FATE_NAMES[fate];
}

export function tally(findings: readonly Pick<FatedFinding, "fate">[]): Record<Fate, number> {
  const fates = { fixed: 0, dismissed: 0, resolved: 0, open: 0 };
  for (const { fate } of findings) fates[fate]++;
  return fates;
}

const FATE_OF = {
  open: "open",
  returned: "open",
  fixed: "fixed",
  settled: "resolved",
  suppressed: "dismissed",
} satisfies Record<FindingOutcome["outcome"], Fate>;

function follow(reviews: readonly StoredReview[]): Map<string, FatedFinding> {
  const tracked = new Map<string, FatedFinding>();
  for (const { runId, artifact } of reviews.toSorted((a, b) => a.runId.localeCompare(b.runId))) {
    // No later review follows up on what a review of a part found.
    if (isDryRun(artifact) || artifact.only) continue;
    for (const { fingerprint, outcome } of artifact.earlier) {
      const known = tracked.get(fingerprint);
      if (known) known.fate = FATE_OF[outcome];
    }
    for (const finding of artifact.findings) {
      const { fingerprint, severity, priority, category, skill, title, explanation, path, line } = finding;
      const time = Date.parse(artifact.createdAt);
      const first = { fingerprint, severity, priority, category, skill, title, explanation, runId, time };
      // A finding that is read back from its thread has lost its skill, so the first account stands.
      const known = tracked.get(fingerprint) ?? { ...first, up: 0, down: 0 };
      const graver = compareSeverity(severity, known.severity) < 0 && { severity, priority };
      tracked.set(fingerprint, { ...known, ...graver, path, line, fate: "open" });
    }
  }
  return tracked;
}

/** Tells what became of one change's findings, from its reviews and from what people did after them. */
export function fateTracker({ store, attempt }: BulkReader) {
  const dismissalsIn = memoized(async (key: string) => {
    const [forge = "", id = ""] = key.split(":");
    const record = await attempt(() => readRecord(store, memorySlot({ forge, id })));
    const dismissals = record?.entries.flatMap((entry) => asSuppression(entry) ?? []) ?? [];
    return new Set(dismissals.map(({ sourcePR, fingerprint }) => `${sourcePR} ${fingerprint}`));
  });

  return async (reviews: readonly StoredReview[]): Promise<Fates> => {
    const tracked = follow(reviews);
    const [change] = reviews;
    if (!change || tracked.size === 0 || change.repository.forge === "local") return tracked;
    const [feedback, dismissals] = await Promise.all([
      attempt(() => readRecord(store, feedbackSlot(change))),
      dismissalsIn(repositoryKey(change.repository)),
    ]);
    // Threads are counted before a review ends, so they speak only for what people did, and not for fixes.
    for (const { fingerprint, state, up, down } of feedback?.threads ?? []) {
      const finding = tracked.get(fingerprint);
      if (!finding) continue;
      Object.assign(finding, { up, down });
      if (state === "dismissed" || state === "withdrawn") finding.fate = "dismissed";
      if (state === "resolved" && finding.fate === "open") finding.fate = "resolved";
    }
    for (const finding of tracked.values()) {
      if (dismissals.has(`${change.number} ${finding.fingerprint}`)) finding.fate = "dismissed";
    }
    return tracked;
  };
}
