import { fenced } from "@riffle/engine/gateway/fence";
import type { ModelRequest } from "@riffle/engine/ports/model";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { review as runEngine } from "@riffle/engine/review";
import type { ReviewRequest } from "@riffle/engine/review-request";
import { paragraphs } from "@riffle/engine/text/lines";
import * as z from "zod";
import type { LocalChange } from "../review/local-change.ts";
import { reviewLocally } from "../review/local-review.ts";
import { Selection } from "../review/options.ts";
import { startSession } from "../review/session.ts";
import { maskedCode } from "./diff-tools.ts";
import { RunId, reopenChange } from "./runs.ts";
import { Page, pageOf, tool } from "./tool.ts";

export const AgentSelection = Selection.pick({
  base: true,
  head: true,
  reviewers: true,
  phase: true,
  skillSet: true,
});

export const review = tool({
  name: "review",
  description:
    "Reviews the branch's committed and uncommitted work with Riffle's model, and remembers the findings. Act on suggestedLoopSignal.",
  input: AgentSelection.extend({
    focus: Selection.shape.focus,
    dryRun: z.boolean().optional().describe("Call no model and remember nothing"),
  }),
  readOnly: false,
  async run(input, { path, signal, onProgress }) {
    const { artifact, afterwards } = await reviewLocally(path, { ...input, signal, onProgress });
    void afterwards();
    const { runId, status, statusReason, verdict, suggestedLoopSignal, summary, questions, usage } = artifact;
    return {
      runId,
      status,
      statusReason,
      verdict,
      suggestedLoopSignal,
      summary,
      questions,
      walkthrough: artifact.walkthrough,
      findings: artifact.findings.map(({ anchor: _, ...finding }) => finding),
      fixed: artifact.earlier
        .filter(({ standing, outcome }) => standing === "open" && outcome === "fixed")
        .map(({ fingerprint, path, title }) => ({ fingerprint, path, title })),
      notReviewed: artifact.coverage.filter(({ state }) => state === "skipped" || state === "failed"),
      risks: artifact.policy.risks,
      usage: { ...usage, stages: undefined },
      estimate: artifact.estimate,
    };
  },
});

/** A dry run that leaves no artifact behind. */
async function rehearse(
  { diff, policy, repository, cache }: LocalChange,
  selection: Selection,
  extra: Pick<ReviewRequest, "withoutContext"> & { onPrompt?: (prompt: ModelRequest) => void },
) {
  const { request } = await startSession({ ...selection, dryRun: true });
  const { withoutContext, onPrompt } = extra;
  return runEngine(
    { ...request, changeId: "rehearsal", diff, policy, earlier: [], withoutContext },
    { repository, cache, onPrompt },
  );
}

export const getContext = tool({
  name: "get_context",
  description:
    "The code outside a run's diff that a review needs, such as callers, definitions and tests. Calls no model.",
  input: z.object({ runId: RunId, page: Page }),
  readOnly: true,
  async run({ runId, page }, { path }) {
    const local = await reopenChange(path, runId);
    const { context } = await rehearse(local, local.run.selection, {});
    const code = await maskedCode(local);
    await code.load(context.map((entry) => entry.path));
    const snippets = context.map(({ path, startLine, endLine, reason }) =>
      [
        `## ${path}:${startLine}-${endLine} (${reason})`,
        ...code.lines(path).slice(startLine - 1, endLine),
      ].join("\n"),
    );
    return pageOf(fenced("Related code", paragraphs(...snippets)), page);
  },
});

export const getReviewerInstructions = tool({
  name: "get_reviewer_instructions",
  description:
    "What Riffle's own reviewers would be told about a run: the team's rules, skills and tasks. Calls no model.",
  input: z.object({ runId: RunId, page: Page }),
  readOnly: true,
  async run({ runId, page }, { path }) {
    const local = await reopenChange(path, runId);
    const parts = new Set<string>();
    const onPrompt = ({ system, turns }: ModelRequest) =>
      void parts.add(system).add(turns.at(-1)?.text ?? "");
    await rehearse(local, local.run.selection, { withoutContext: true, onPrompt });
    return pageOf(
      createRedactor().mask(paragraphs(...parts)) || "No file of this change needs a review.",
      page,
    );
  },
});
