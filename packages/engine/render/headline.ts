import type { Artifact } from "../artifact/artifact.ts";
import { isSerious, PRIORITY } from "../artifact/finding.ts";
import { errorsIn } from "../artifact/rules.ts";
import { code, phrase } from "./neutralize.ts";
import { byReason } from "./wording.ts";

/** A maintainer lifted the gate. */
export interface Override {
  by: string;
  reason: string;
}

const SHORTFALL = {
  partial: "Partial review",
  inconclusive: "Inconclusive review",
  "checks-only": "Model-free checks only",
  skipped: "Not reviewed",
};

const MEANING = {
  partial: "Some of the change was not reviewed, so this is no all-clear.",
  inconclusive: "The review did not finish, so this is no all-clear.",
  "checks-only": "No model read this change (`checks-only`), so this is no all-clear.",
  skipped: "The change was skipped.",
};

/** The result in one line of plain text. */
export function headline({ status, findings, waived, only }: Artifact): string {
  const counts = Object.values(PRIORITY).flatMap((priority) => {
    const amount = findings.filter((finding) => finding.priority === priority).length;
    return amount > 0 || priority <= "P2" ? [`${amount} ${priority}`] : [];
  });
  const { length } = waived.filter(({ severity }) => isSerious(severity));
  const parts = [
    ...(findings.length + length > 0 ? counts : []),
    length > 0 && `${length} waived`,
    status !== "complete" && SHORTFALL[status],
  ];
  return (parts.filter(Boolean).join(" · ") || "No findings") + (only ? " · Part of the change only" : "");
}

/** What the risk map says about the change. It opens a summary. */
export function riskWarnings({ policy }: Artifact): string[] {
  const openings = [
    ["require_human_review", "A person must review this change."],
    ["escalate", "Warning: this change touches high-risk code."],
  ];
  return openings.flatMap(([action, opening]) => {
    const risks = policy.risks.filter((risk) => risk.action === action);
    return risks.length > 0 ? [[`**${opening}**`, ...byReason(risks, 1500, 3)].join("\n")] : [];
  });
}

/** Why the result may not be taken at its word. */
export function caveats({ status, statusReason, policy, only }: Artifact, override?: Override): string[] {
  const broken = errorsIn(policy.problems).length > 0;
  return [
    status !== "complete" &&
      `**${MEANING[status]}**${statusReason ? ` Reason: ${phrase(statusReason, 600)}` : ""}`,
    only && `**Only ${code(only.join(" "), 300)} was reviewed, so this is no all-clear for the change.**`,
    broken && "**The review policy has errors.** Only its valid parts were applied.",
    override && overrideRecord(override),
  ].filter((line) => typeof line === "string");
}

export function overrideRecord({ by, reason }: Override): string {
  return `**Gate overridden** by ${code(by, 100)}: ${phrase(reason)}`;
}
