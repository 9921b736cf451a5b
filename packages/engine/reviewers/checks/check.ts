import type { Finding } from "../../artifact/finding.ts";
import type { ChangedFile } from "../../change/change.ts";
import type { Snapshot } from "../../context/index/snapshot.ts";

export interface CheckInput {
  /** The changed text files that this check may read, unmasked. */
  files: readonly ChangedFile[];
  /** The head commit. */
  snapshot: Snapshot;
}

/** The engine adds the masked evidence at these lines and the fingerprint, and masks the prose. */
export type CheckFinding = Pick<
  Finding,
  | "path"
  | "side"
  | "line"
  | "endLine"
  | "severity"
  | "category"
  | "title"
  | "explanation"
  | "impact"
  | "suggestion"
>;

/** A check that needs no model. It runs on every review, so its silence shows that its earlier finding is fixed. */
export interface Check {
  /** Stored in comment markers as a finding's `source`: it never changes. */
  name: string;
  /** `repository`: it runs only on a complete snapshot. `every-file`: it also reads denied files. */
  reads: "change" | "every-file" | "repository";
  run(input: CheckInput): CheckFinding[] | Promise<CheckFinding[]>;
}
