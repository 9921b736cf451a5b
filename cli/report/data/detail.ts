import { type Artifact, CandidateRecord, type ContextEntry } from "@riffle/engine/artifact/artifact";
import { PRIORITY } from "@riffle/engine/artifact/finding";
import { billedTokens } from "@riffle/engine/artifact/rules";
import { count } from "@riffle/engine/text/count";
import { duration, isModelWork, minuteOf, money, timeOf, whole } from "../../output/figures.ts";
import { type Fates, fateName } from "./fates.ts";

/** One decision of a review. */
export interface Entry {
  /** A word or a figure. */
  tag: string;
  subject: string;
  reason: string;
}

export interface Section {
  title: string;
  entries: Entry[];
}

const entry = (tag: string, subject: string, reason = ""): Entry => ({ tag, subject, reason });

function snippet({ path, startLine, endLine, reason, tokens, cut }: ContextEntry): Entry {
  return entry(count(tokens, "token"), `${path}:${startLine}-${endLine}${cut ? " (cut)" : ""}`, reason);
}

function candidate({ outcome, severity, title, path, line, reason, reviewers }: CandidateRecord): Entry {
  const place = line === undefined ? path : `${path}:${line}`;
  const by = reviewers.length > 0 ? ` (from ${reviewers.join(", ")})` : "";
  return entry(outcome, `${PRIORITY[severity]} ${title}, ${place}`, reason + by);
}

function stages({ usage }: Artifact): Entry[] {
  return usage.stages
    .filter(({ stage }) => !isModelWork(stage))
    .map(({ stage, milliseconds }) => entry(duration(milliseconds), stage));
}

function modelWork({ usage }: Artifact): Entry[] {
  return usage.stages
    .filter(({ stage }) => isModelWork(stage))
    .map(({ stage, milliseconds, modelCalls, inputTokens, outputTokens }) =>
      entry(
        count(inputTokens + outputTokens, "token"),
        stage,
        `${count(modelCalls, "call")}, ${whole(inputTokens)} in, ${whole(outputTokens)} out, ${duration(milliseconds)} added up`,
      ),
    );
}

/** What a review did and why, for the terminal and for the page. */
export function sectionsOf(artifact: Artifact, fates?: Fates): Section[] {
  const { plan, redaction } = artifact;
  const sections: Record<string, Entry[]> = {
    Candidates: CandidateRecord.shape.outcome.options
      .flatMap((outcome) => artifact.candidates.filter((record) => record.outcome === outcome))
      .map(candidate),
    "Earlier findings": artifact.earlier.map(({ fingerprint, outcome, title, path, line, reason }) => {
      const fate = fateName(fates, fingerprint);
      return entry(
        fate ?? outcome,
        `${title}, ${path}:${line}`,
        fate ? `${outcome} in this review: ${reason}` : reason,
      );
    }),
    [artifact.usage.modelCalls > 0 ? "Context sent" : "Context chosen"]: artifact.context.map(snippet),
    "Context that did not fit": artifact.omittedContext.map(snippet),
    Surroundings: artifact.attachments.map(({ kind, name, path, line, tokens, state }) =>
      entry(
        kind,
        path ? `${name}, for ${path}${line ? `:${line}` : ""}` : name,
        state === "omitted" ? "did not fit the budget" : `${count(tokens, "token")}, ${state}`,
      ),
    ),
    Requirements: artifact.requirements.map(({ state, issue, text, path }) =>
      entry(state, `${issue} ${text}`, path),
    ),
    Files: artifact.coverage.map(({ state, path, reason }) => entry(state, path, reason)),
    Reviewers: plan.reviewers.map(({ role, reason }) => entry("role", role, reason)),
    "Rules and skills": [
      ...plan.rules.map(({ state, path, reason }) => entry(state, path, reason)),
      ...plan.selectedSkills.map(({ id, reason }) => entry("used", id, reason)),
      ...plan.skippedSkills.map(({ id, reason }) => entry("skipped", id, reason)),
    ],
    Redaction: [
      ...Object.entries(redaction.hits).map(([kind, hits]) => entry("masked", kind, count(hits, "time"))),
      ...redaction.deniedPaths.map((path) => entry("denied", path)),
    ],
    "Time by stage": stages(artifact),
    "Tokens by stage": modelWork(artifact),
  };
  return Object.entries(sections).flatMap(([title, entries]) =>
    entries.length > 0 ? { title, entries } : [],
  );
}

export function overviewOf(artifact: Artifact): [string, string][] {
  const { runId, createdAt, change, model, usage, plan, status, statusReason } = artifact;
  const cost = [
    `${whole(usage.inputTokens)} tokens in (${whole(usage.cachedTokens)} cached${usage.cacheWriteTokens > 0 ? `, ${whole(usage.cacheWriteTokens)} written to the cache` : ""})`,
    `${whole(usage.outputTokens)} out`,
    `billed as ${whole(billedTokens(usage))}`,
    `budget ${whole(plan.tokenBudget)}`,
    ...(usage.dollars === undefined ? [] : [money(usage.dollars)]),
  ];
  return [
    ["Run", `${runId}, ${minuteOf(createdAt)}`],
    ["Commits", `${change.base.slice(0, 7)}..${change.head.slice(0, 7)}, a ${plan.scale} change`],
    ["Status", statusReason ? `${status}: ${statusReason}` : status],
    ["Model", `${model ?? "none"}, ${count(usage.modelCalls, "call")}, ${usage.sequentialCalls} in a row`],
    ["Cost", cost.join(", ")],
    ["Time", duration(timeOf(usage))],
  ];
}
