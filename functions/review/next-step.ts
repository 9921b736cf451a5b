import { isDeepStrictEqual } from "node:util";
import type { Mode } from "@riffle/runtime/records/mode";
import type { ReviewInputs, Run } from "@riffle/runtime/records/run";
import type { ChangeJob } from "./run-tracker.ts";

interface Situation {
  job: ChangeJob;
  isCommand: boolean;
  /** The last run, if it was on the present head. */
  earlier: Run | undefined;
  inputs: ReviewInputs;
  mode: Mode;
  now: number;
}

/** `publish`: the review is stored, but the job that sent it on may have died first. */
export function nextStep({
  job,
  isCommand,
  earlier,
  inputs,
  mode,
  now,
}: Situation): "review" | "publish" | "nothing" {
  if (!earlier || isCommand || job.type === "check-rerun") return "review";
  if (job.type === "review" && job.cause === "renewal" && earlier.status === "published") return "review";
  if (earlier.status === "waiting") {
    const isResume = job.type === "review" && job.cause === "resume";
    return isResume || now >= (earlier.notBefore ?? 0) ? "review" : "nothing";
  }
  if (!isDeepStrictEqual(earlier.inputs, inputs)) return "review";
  if (earlier.status === "publishing") return "publish";
  return earlier.status === "published" || (earlier.status === "withheld" && mode === "shadow")
    ? "nothing"
    : "review";
}
