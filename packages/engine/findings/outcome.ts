import * as z from "zod";
import { FindingOutcome } from "../artifact/finding.ts";
import { type Candidate, MODEL_SOURCE } from "./candidate.ts";
import type { Carried } from "./carry.ts";
import type { MaskedCode } from "./code.ts";

export const Recheck = z.object({ state: z.enum(["fixed", "present", "unsure"]), reason: z.string() });
export type Recheck = z.infer<typeof Recheck>;

/** What this review examined. Silence from anything else is no evidence. */
export interface Examination {
  rechecks: ReadonlyMap<string, Recheck>;
  /** Whether the named check ran on that file. */
  checked(source: string, path: string): boolean;
  /** A model has reviewed every file that it may read. */
  wholeChange: boolean;
}

function examine({ earlier, place }: Carried, examination: Examination): Recheck {
  if (earlier.source !== MODEL_SOURCE) {
    const ran = examination.checked(earlier.source, place?.path ?? earlier.path);
    return ran
      ? { state: "fixed", reason: "the check no longer finds it" }
      : { state: "unsure", reason: "its check did not run" };
  }
  if (!place && examination.wholeChange)
    return { state: "fixed", reason: "its code is no longer part of the change" };
  // A remembered verdict says nothing about a file that is gone.
  return (
    (place && examination.rechecks.get(earlier.fingerprint)) ?? {
      state: "unsure",
      reason: "nothing shows that it is fixed",
    }
  );
}

/** An earlier finding changes its standing only on evidence, and never once a person has settled it. */
export function outcomeOf(
  carried: Carried,
  foundAgain: Candidate | undefined,
  examination: Examination,
  code: MaskedCode,
): FindingOutcome {
  const { earlier, place, intact } = carried;
  const now = foundAgain ?? (intact ? place : undefined);
  const commit = now?.side === "old" ? code.change.base : code.change.head;
  const position = now && {
    path: now.path,
    side: now.side,
    line: now.line,
    endLine: now.endLine,
    evidence: code.evidence(now),
    commit,
  };
  const result = (outcome: FindingOutcome["outcome"], reason: string) =>
    FindingOutcome.parse({ ...earlier, ...position, outcome, reason });

  if (earlier.standing === "settled") return result("settled", "a member settled it");
  const { state, reason } = foundAgain
    ? { state: "present", reason: "found again" }
    : examine(carried, examination);
  if (state === "present") return result(earlier.standing === "fixed" ? "returned" : "open", reason);
  return result(state === "fixed" ? "fixed" : earlier.standing, reason);
}
