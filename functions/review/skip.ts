import { waiverOf } from "@riffle/engine/lifecycle/discussion";
import { findSummary } from "@riffle/engine/lifecycle/history";
import type { Policy } from "@riffle/engine/policy/policy";
import { skipReason, waitReason } from "@riffle/engine/policy/skip";
import type { ForgeChange, ForgeReader } from "@riffle/platforms/forge";

export interface Skip {
  state: "skipped" | "draft" | "held";
  reason: string;
  /** What stands between this head and its review. */
  awaits?: "request" | "approval" | "policy";
  /** A member's label waives whatever an earlier review of this head found. */
  waives?: boolean;
}

const said = (reason: string) => `The change is not reviewed: ${reason}.`;

/** Why the team wants no review of this change, if it does not. */
export async function skipOf(
  forge: ForgeReader,
  change: ForgeChange,
  policy: Policy,
  gate: boolean,
): Promise<Skip | undefined> {
  const skip = await askedSkip(forge, change, policy, gate);
  if (skip?.state !== "skipped" || !policy.gateUnknown) return skip;
  // A skipped change passes its check, but the unreadable central policy may forbid this skip.
  return {
    state: "held",
    awaits: "policy",
    reason: `${skip.reason} The central policy cannot be read, so no gate passes.`,
  };
}

/** Why this head waits to be asked for. Once it has a review, that is kept up with its base and the policy. */
export async function waitOf(
  forge: ForgeReader,
  change: ForgeChange,
  policy: Policy,
  gate: boolean,
  howToAsk = "comment /riffle review",
): Promise<Skip | undefined> {
  const reasonIf = (reviewedAnotherCommit: boolean) =>
    waitReason(policy, { ...change, reviewedAnotherCommit });
  if (!reasonIf(true)) return undefined;
  const reviewed = findSummary(await forge.readDiscussion(change.number))?.marker.review?.head;
  const reason = reviewed !== change.head && reasonIf(reviewed !== undefined);
  if (!reason) return undefined;
  const remedy = `A member can ${howToAsk}${gate ? ", and until then the gate does not pass" : ""}.`;
  return { state: gate ? "held" : "skipped", awaits: "request", reason: `${said(reason)} ${remedy}` };
}

/** A skip by label, policy or draft. Under a gate, a label counts only if whoever set it may waive findings. */
async function askedSkip(
  forge: ForgeReader,
  change: ForgeChange,
  policy: Policy,
  gate: boolean,
): Promise<Skip | undefined> {
  const facts = { ...change, author: change.author.login, draft: false };
  const ignored = new Set(policy.config.exclude.prLabelsToIgnore.map((label) => label.toLowerCase()));
  const skipLabels = change.labels.filter((label) => ignored.has(label.toLowerCase()));
  const otherLabels = change.labels.filter((label) => !skipLabels.includes(label));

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

const DEPENDENCY_BOT =
  /(^|[-_])(dependabot|renovate(bot)?|depfu|snyk-bot|pyup-bot|scala-steward|dependency-bot)($|[-_[])/i;

/**
 * A name proves nothing, so an account counts as a dependency bot only if the forge says that it is a bot or
 * lets it write. GitHub gives an App no role, but one that pushed a branch here was let in by the owner.
 */
export async function authorKind(
  forge: ForgeReader,
  { author, fromFork }: ForgeChange,
): Promise<"member" | "dependency-bot" | "outsider"> {
  const isMember = (author.isBot && !fromFork) || (await forge.roleOf(author)) !== "outsider";
  if (DEPENDENCY_BOT.test(author.login) && (author.isBot || isMember)) return "dependency-bot";
  return isMember ? "member" : "outsider";
}
