import { waiverOf } from "@riffle/engine/lifecycle/discussion";
import type { Policy } from "@riffle/engine/policy/policy";
import { skipReason } from "@riffle/engine/policy/skip";
import type { ForgeChange, ForgeReader } from "@riffle/platforms/forge";

export interface Skip {
  state: "skipped" | "draft";
  reason: string;
  /** A member's label waives whatever an earlier review of this head found. */
  waives?: boolean;
}

/** Why the team wants no review of this change, if it does not. Under a gate, a label counts as a waiver does. */
export async function skipOf(
  forge: ForgeReader,
  change: ForgeChange,
  policy: Policy,
  gate: boolean,
): Promise<Skip | undefined> {
  const facts = { ...change, author: change.author.login, draft: false };
  const ignored = new Set(policy.config.exclude.prLabelsToIgnore.map((label) => label.toLowerCase()));
  const skipLabels = change.labels.filter((label) => ignored.has(label.toLowerCase()));
  const otherLabels = change.labels.filter((label) => !skipLabels.includes(label));
  const said = (reason: string) => `The change is not reviewed: ${reason}.`;

  for (const label of skipLabels) {
    const reason = skipReason(policy, { ...facts, labels: [label] }) ?? "";
    if (!gate) return { state: "skipped", reason: said(reason) };
    const by = await forge.readLabeller(change.number, label);
    if (!by || (await forge.roleOf(by)) === "outsider") continue;
    const { entitled } = await waiverOf("dismissed", by, { author: change.author, roleOf: forge.roleOf });
    if (entitled)
      return {
        state: "skipped",
        reason: said(`${reason}, with which ${by.login} waives its findings`),
        waives: true,
      };
  }
  const byPolicy = skipReason(policy, { ...facts, labels: otherLabels });
  if (byPolicy) return { state: "skipped", reason: said(byPolicy) };
  const asDraft = skipReason(policy, { ...facts, labels: otherLabels, draft: change.draft });
  return asDraft ? { state: "draft", reason: said(asDraft) } : undefined;
}
