import type { FindingOutcome } from "@riffle/engine/artifact/finding";
import { asSuppression } from "@riffle/engine/policy/memory";
import { feedbackSlot } from "@riffle/runtime/records/feedback";
import { memorySlot } from "@riffle/runtime/records/memory";
import { readRecord } from "@riffle/runtime/records/record";
import type { ReviewFacts } from "./facts.ts";
import { type BulkReader, changeKey, repositoryKey } from "./stored.ts";

export const FATES = ["fixed", "dismissed", "resolved", "open"] as const;
type Fate = (typeof FATES)[number];

/** One finding of one change, however many reviews repeated it. `time` is that of the first. */
export type TrackedFinding = ReviewFacts["findings"][number] & {
  time: number;
  fate: Fate;
  up: number;
  down: number;
};

const FATE_OF = {
  open: "open",
  returned: "open",
  fixed: "fixed",
  settled: "resolved",
  suppressed: "dismissed",
} satisfies Record<FindingOutcome["outcome"], Fate>;

type Change = Pick<ReviewFacts, "repository" | "number"> & { findings: Map<string, TrackedFinding> };

function follow(reviews: readonly ReviewFacts[]): Map<string, Change> {
  const changes = new Map<string, Change>();
  for (const review of reviews.toSorted((a, b) => a.time - b.time)) {
    const { repository, number, time } = review;
    const change: Change = changes.get(changeKey(review)) ?? { repository, number, findings: new Map() };
    changes.set(changeKey(review), change);
    for (const { fingerprint, outcome } of review.earlier) {
      const known = change.findings.get(fingerprint);
      if (known) known.fate = FATE_OF[outcome];
    }
    for (const finding of review.findings) {
      // A finding that is read back from its thread has lost its skill, so the first account stands.
      const known = change.findings.get(finding.fingerprint) ?? { ...finding, time, up: 0, down: 0 };
      change.findings.set(finding.fingerprint, { ...known, fate: "open" });
    }
  }
  return changes;
}

/** Threads are counted before a review ends, so they speak only for what people did, and not for fixes. */
async function addThreads({ store, attempt }: BulkReader, change: Change): Promise<void> {
  const record = await attempt(() => readRecord(store, feedbackSlot(change)));
  for (const { fingerprint, state, up, down } of record?.threads ?? []) {
    const finding = change.findings.get(fingerprint);
    if (!finding) continue;
    Object.assign(finding, { up, down });
    if (state === "dismissed" || state === "withdrawn") finding.fate = "dismissed";
    if (state === "resolved" && finding.fate === "open") finding.fate = "resolved";
  }
}

/** Memory has a dismissal at once, while threads are counted only at the next review. */
async function addDismissals(
  { store, attempt }: BulkReader,
  repository: Change["repository"],
  changes: Map<string, Change>,
): Promise<void> {
  const record = await attempt(() => readRecord(store, memorySlot(repository)));
  for (const { fingerprint, sourcePR = "" } of record?.entries.flatMap((e) => asSuppression(e) ?? []) ?? []) {
    const finding = changes.get(changeKey({ repository, number: sourcePR }))?.findings.get(fingerprint);
    if (finding) finding.fate = "dismissed";
  }
}

export async function trackFindings(
  reader: BulkReader,
  reviews: readonly ReviewFacts[],
): Promise<TrackedFinding[]> {
  const changes = follow(reviews);
  const discussed = [...changes.values()].filter(
    ({ repository, findings }) => repository.forge !== "local" && findings.size > 0,
  );
  const repositories = new Map(discussed.map(({ repository }) => [repositoryKey(repository), repository]));
  await Promise.all([
    ...discussed.map((change) => addThreads(reader, change)),
    ...[...repositories.values()].map((repository) => addDismissals(reader, repository, changes)),
  ]);
  return [...changes.values()].flatMap(({ findings }) => [...findings.values()]);
}
