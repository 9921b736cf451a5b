import type { Artifact, ContextEntry } from "@riffle/engine/artifact/artifact";
import type { Policy } from "@riffle/engine/policy/policy";
import { flatten } from "@riffle/engine/policy/resolve-config";
import type { ModelRequest } from "@riffle/engine/ports/model";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { count, paragraphs } from "@riffle/engine/render/wording";
import { printable, printableLine } from "./printable.ts";

const snippet = ({ path, startLine, endLine, reason, tokens }: ContextEntry) =>
  `${path}:${startLine}-${endLine}: ${reason} (${count(tokens, "token")})`;

/** What a review used and why, and the prompts as a model gets them. */
export function renderDebug(
  { artifact, policy }: { artifact: Artifact; policy: Policy },
  prompts: ModelRequest[],
): string {
  const { change, plan, redaction, usage } = artifact;
  const sections = {
    Change: [
      `${change.id}: ${change.base}..${change.head}`,
      ...artifact.coverage.map((file) => `${file.path}: ${file.state}, ${file.reason}`),
    ],
    Configuration: flatten(policy.config).map(
      ([key, value]) => `${key} = ${JSON.stringify(value)} (${policy.origins[key] ?? "built in"})`,
    ),
    Rules: [
      ...plan.rules.map((rule) => `${rule.path}: ${rule.state}, ${rule.reason}`),
      `house rules: ${plan.houseRules}`,
    ],
    Skills: [
      `phases: ${plan.phases.join(", ") || "none"}`,
      ...plan.selectedSkills.map(({ id, reason }) => `${id}: selected, ${reason}`),
      ...plan.skippedSkills.map(({ id, reason }) => `${id}: skipped, ${reason}`),
    ],
    Plan: [
      `${plan.scale} change, budget of ${count(plan.tokenBudget, "token")}`,
      ...plan.reviewers.map(({ role, reason }) => `${role}: ${reason}`),
      ...plan.chunks.map(
        ({ roles, paths, tokens }) =>
          `${roles.join(" + ")} on ${paths.join(", ")} (${count(tokens, "token")})`,
      ),
    ],
    Context: artifact.context.map(snippet),
    "Context that did not fit": artifact.omittedContext.map(snippet),
    Redaction: [
      ...Object.entries(redaction.hits).map(([category, hits]) => `${category}: ${hits}`),
      ...redaction.deniedPaths.map((path) => `${path}: denied`),
    ],
    Candidates: artifact.candidates.map(
      ({ path, title, outcome, reason }) => `${path}: ${title}: ${outcome}, ${reason}`,
    ),
    Stages: usage.stages.map(({ stage, milliseconds }) => `${stage}: ${Math.round(milliseconds)} ms`),
  };
  const { mask } = createRedactor();
  const lists = Object.entries(sections).map(([title, lines]) =>
    [
      `== ${title}`,
      ...(lines.length > 0 ? lines : ["none"]).map((line) => `  ${printableLine(mask(line))}`),
    ].join("\n"),
  );
  const texts = prompts.map(({ purpose, inputTokens, system, shared, prompt }, at) => {
    const heading = `== Prompt ${at + 1} of ${prompts.length}: ${purpose}, ${count(inputTokens, "token")}`;
    return `${heading}\n${printable(paragraphs(system, shared, prompt))}`;
  });
  return `${paragraphs(...lists, ...texts)}\n\n`;
}
