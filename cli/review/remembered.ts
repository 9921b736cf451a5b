import type { Artifact } from "@riffle/engine/artifact/artifact";
import { EarlierFinding, type FindingOutcome } from "@riffle/engine/artifact/finding";
import type { RecordSlot } from "@riffle/runtime/records/record";
import { prefixOf, type RepositoryId } from "@riffle/runtime/store/keys";
import * as z from "zod";

const MAX_FIXED = 200;

/** What the threads of a pull request would hold, for a local branch. */
const BranchRecord = z.object({
  version: z.literal(1),
  earlier: z.array(EarlierFinding),
  lastReviewedHead: z.string().optional(),
});
type BranchRecord = z.infer<typeof BranchRecord>;

export function branchSlot(repo: RepositoryId, name: string): RecordSlot<BranchRecord> {
  const key = `${prefixOf("state", repo)}branches/${name}.json`;
  return { key, schema: BranchRecord, initial: { version: 1, earlier: [] } };
}

export function remember({ findings, earlier, change, status }: Artifact, last: BranchRecord): BranchRecord {
  const standing = findings.map((finding) =>
    EarlierFinding.parse({
      ...finding,
      standing: "open",
      commit: change.head,
    }),
  );
  const listed = new Set(standing.map(({ fingerprint }) => fingerprint));
  const others = earlier
    .filter(({ fingerprint }) => !listed.has(fingerprint))
    .map((outcome) => EarlierFinding.parse({ ...outcome, standing: standingAfter(outcome) }));
  return {
    version: 1,
    earlier: [
      ...standing,
      ...others.filter((finding) => finding.standing !== "fixed"),
      ...others.filter((finding) => finding.standing === "fixed").slice(0, MAX_FIXED),
    ],
    lastReviewedHead: status === "complete" ? change.head : last.lastReviewedHead,
  };
}

function standingAfter({ outcome, standing }: FindingOutcome): EarlierFinding["standing"] {
  if (outcome === "suppressed") return standing;
  return outcome === "returned" ? "open" : outcome;
}
