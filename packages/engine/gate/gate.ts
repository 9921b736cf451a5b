import type { Artifact } from "../artifact/artifact.ts";
import { isAtLeast, isSerious, PRIORITY, type Severity, type Waiver } from "../artifact/finding.ts";
import type { PolicyReport } from "../artifact/plan.ts";
import { errorsIn } from "../artifact/rules.ts";
import { count } from "../text/count.ts";

export type Gate = Pick<PolicyReport, "failOn" | "gateUnknown" | "folderGates" | "risks">;

interface Weighed {
  severity: Severity;
  path: string;
  otherPlaces: readonly { path: string }[];
}

export function isGated({ failOn, gateUnknown = false, folderGates }: Gate): boolean {
  return failOn !== undefined || gateUnknown || Object.keys(folderGates).length > 0;
}

/** Whether the finding fails the gate at any of its places. A `comment_only` rule exempts a path. */
export function blocks(gate: Gate, { severity, path, otherPlaces }: Weighed): boolean {
  return [{ path }, ...otherPlaces].some(({ path }) => {
    // `--fail-on` can be stricter than a folder's gate.
    const floors = [gate.failOn, Object.hasOwn(gate.folderGates, path) && gate.folderGates[path]];
    const risk = gate.risks.find((entry) => entry.path === path);
    const isExempt = risk?.explicit && risk.action === "comment_only";
    return !isExempt && floors.some((floor) => floor && isAtLeast(severity, floor));
  });
}

/** Any member waives a finding, except that an author cannot let their own change through a gate. */
export function waives(gate: Gate, waiver: Waiver, finding: Weighed): boolean {
  return waiver.entitled || !blocks(gate, finding);
}

export interface Decision extends Pick<Artifact, "verdict" | "suggestedLoopSignal"> {
  /** `success` goes with `clear` and no other verdict. `neutral` passes, and is no all-clear. */
  check: "success" | "neutral" | "failure" | "skipped";
  blocker?: { cause: "policy" | "findings" | "unfinished"; reason: string } | undefined;
}

type Result = Pick<Artifact, "status" | "findings" | "policy" | "checksSuffice">;

function blockerOf({ status, findings, policy, checksSuffice }: Result): Decision["blocker"] {
  // The setting that could not be read may be the gate itself.
  if (errorsIn(policy.problems).length > 0)
    return { cause: "policy", reason: "the review policy has errors" };
  const { length } = findings.filter((finding) => blocks(policy, finding));
  const floor = policy.failOn && Object.keys(policy.folderGates).length === 0 && PRIORITY[policy.failOn];
  if (length > 0)
    return { cause: "findings", reason: `${count(length, "finding")} at or above ${floor || "the gate"}` };
  if (isGated(policy) && status !== "complete" && status !== "skipped" && !checksSuffice)
    return { cause: "unfinished", reason: "the gate needs a complete review" };
}

/** The one answer to "may this change pass?": the verdict, the forge's check, the loop signal and exit codes. */
export function decide(result: Result): Decision {
  const { status, findings, policy } = result;
  const blocker = blockerOf(result);
  const notClear = {
    check: blocker ? "failure" : status === "skipped" ? "skipped" : "neutral",
    blocker,
  } as const;
  if (policy.risks.some(({ action }) => action === "require_human_review"))
    return { ...notClear, verdict: "human-review-required", suggestedLoopSignal: "ESCALATE_HUMAN" };
  const toMend = findings.filter((finding) => isSerious(finding.severity) || blocks(policy, finding));
  if (toMend.length > 0) {
    const oscillates = toMend.some(({ state }) => state === "returned");
    const suggestedLoopSignal = oscillates ? "STOP_OSCILLATED" : "REVISE_REQUIRED";
    return { ...notClear, verdict: "changes-needed", suggestedLoopSignal };
  }
  if (status !== "complete" || blocker)
    return { ...notClear, verdict: "incomplete", suggestedLoopSignal: "NO_SIGNAL" };
  return { check: "success", verdict: "clear", suggestedLoopSignal: "CONVERGED" };
}
