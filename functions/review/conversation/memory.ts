import type { FindingIdentity } from "@riffle/engine/artifact/finding";
import type { Dismiss, Remember } from "@riffle/engine/conversation/commands";
import {
  dismissed,
  MASKED_DISMISSAL,
  remembered,
  UNPLACED_DISMISSAL,
  withdrawn,
} from "@riffle/engine/conversation/wording";
import { blocks } from "@riffle/engine/gate/gate";
import { ownThread } from "@riffle/engine/lifecycle/history";
import { newFeedback, withFeedback } from "@riffle/engine/policy/feedback";
import { type MemoryEntry, mergeMemory } from "@riffle/engine/policy/memory";
import {
  archived,
  newDecision,
  newSuppression,
  type Statement,
  withEntry,
} from "@riffle/engine/policy/memory-entries";
import { policyReport } from "@riffle/engine/policy/report";
import { hasMask } from "@riffle/engine/redaction/secrets";
import { code } from "@riffle/engine/render/neutralize";
import { clip } from "@riffle/engine/text/lines";
import { updateMemory } from "@riffle/runtime/records/memory";
import type { Reply } from "@riffle/runtime/records/replies";
import { readFindings, readPolicy, settling, type Turn } from "./turn.ts";

const MAX_RATIONALE_LENGTH = 4000;

async function keep(
  { dependencies: { store, clock }, job, comment, key }: Turn,
  make: (origin: Pick<Statement, "seed" | "author" | "now" | "url">) => MemoryEntry,
): Promise<MemoryEntry> {
  const entry = make({
    seed: key,
    author: comment.author.login,
    now: new Date(clock.now()),
    url: comment.url,
  });
  await updateMemory(store, job.repository, (entries) => withEntry(entries, entry));
  return entry;
}

const findingOf = ({ thread }: Turn) => thread && ownThread(thread)?.marker.finding;

export async function dismiss(turn: Turn, command: Dismiss): Promise<Reply> {
  const { feedbackType, why, expiresAt, scope = "file" } = command;
  const finding = command.fingerprint
    ? (await readFindings(turn)).find(({ fingerprint }) => fingerprint === command.fingerprint)
    : findingOf(turn);
  if (!finding) {
    const body = command.fingerprint
      ? `This change has no finding ${code(command.fingerprint)}.`
      : "Reply in the finding's thread, or name it: `/riffle dismiss <fingerprint> [type] [why]`.";
    return { body };
  }
  const { fingerprint, path, title, category, evidence, severity } = finding;
  const { policy, mask } = await readPolicy(turn, [path, ...finding.otherPlaces.map((place) => place.path)]);
  if (hasMask(evidence) || !evidence)
    return settling(turn, finding, "dismissed", policy, evidence ? MASKED_DISMISSAL : UNPLACED_DISMISSAL);

  const content = clip(mask(why), MAX_RATIONALE_LENGTH);
  const decision = { fingerprint, feedbackType, scope, severity, active: true, sourcePR: turn.job.number };
  const entry = await keep(turn, (origin) =>
    newSuppression(
      { ...origin, content, files: [path], expiresAt },
      { ...decision, path, title, category, evidence },
    ),
  );
  const isGated =
    blocks(policyReport(policy, [{ path, oldPath: path }]), finding) &&
    (await turn.forge.roleOf(turn.comment.author)) !== "maintainer";
  const body = dismissed(command, finding, entry, policy.config.memory.suppressionEnabled, isGated);
  return settling(turn, finding, "dismissed", policy, body);
}

/** Keeps a member's objection, and gives what the reply must add. */
export async function noteWithdrawal(
  { dependencies: { store, clock }, job, comment }: Turn,
  finding: FindingIdentity,
  content: string,
): Promise<string> {
  const said = { content, author: comment.author.login, now: new Date(clock.now()), url: comment.url };
  const added = newFeedback(finding, { signal: "withdrawn", sourcePR: job.number }, said);
  await updateMemory(store, job.repository, (entries) => withFeedback(entries, added));
  return withdrawn(finding);
}

export async function remember(turn: Turn, command: Remember): Promise<Reply> {
  const { convention, expiresAt, scope = command.files ? "file" : "global" } = command;
  const path = findingOf(turn)?.path;
  const paths = scope === "global" ? [] : (command.files ?? (path && [path]));
  if (!paths) return { body: "Outside a finding's thread, name the files: `--files a,b`." };
  const { mask } = await readPolicy(turn);
  const said = { content: mask(convention), files: paths.map(mask), expiresAt };
  return {
    body: remembered(await keep(turn, (origin) => newDecision({ ...origin, ...said }, scope)), scope),
  };
}

/** An entry of the repository's file is archived in the bucket, which outweighs the file. */
export async function forget(turn: Turn, name: string): Promise<Reply> {
  const { policy, mask } = await readPolicy(turn);
  const gone = archived(policy.memory, name);
  const shown = code(mask(name), 100);
  if (gone.length === 0) return { body: `Nothing is remembered as ${shown}.` };
  await updateMemory(turn.dependencies.store, turn.job.repository, (entries) => mergeMemory(entries, gone));
  return { body: `Forgot ${shown}. Later reviews no longer use it.` };
}
