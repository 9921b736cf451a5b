import type { Artifact } from "@riffle/engine/artifact/artifact";
import type { Policy } from "@riffle/engine/policy/policy";
import { flatten } from "@riffle/engine/policy/resolve-config";
import { type ModelRequest, textsOf } from "@riffle/engine/ports/model";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { count } from "@riffle/engine/text/count";
import { paragraphs } from "@riffle/engine/text/lines";
import { printable, printableLine } from "../output/printable.ts";
import { sectionsOf } from "../report/data/detail.ts";

/** What a review used and why, and the prompts as a model gets them. */
export function renderDebug(
  { artifact, policy }: { artifact: Artifact; policy: Policy },
  prompts: ModelRequest[],
): string {
  const { change, plan } = artifact;
  const setUp = {
    Configuration: flatten(policy.config).map(
      ([key, value]) => `${key} = ${JSON.stringify(value)} (${policy.origins[key] ?? "built in"})`,
    ),
    Plan: [
      `${change.id}: ${change.base}..${change.head}`,
      `${plan.scale} change, budget of ${count(plan.tokenBudget, "token")}`,
      `phases: ${plan.phases.join(", ") || "none"}; house rules: ${plan.houseRules}`,
      ...plan.chunks.map(
        ({ roles, paths, tokens }) =>
          `${roles.join(" + ")} on ${paths.join(", ")} (${count(tokens, "token")})`,
      ),
    ],
  };
  const decisions = sectionsOf(artifact).map(
    ({ title, entries }) =>
      [
        title,
        entries.map(({ tag, subject, reason }) => `${subject}: ${tag}${reason && `, ${reason}`}`),
      ] as const,
  );
  const { mask } = createRedactor();
  const lists = [...Object.entries(setUp), ...decisions].map(([title, lines]) =>
    [`== ${title}`, ...lines.map((line) => `  ${printableLine(mask(line))}`)].join("\n"),
  );
  const texts = prompts.map(({ purpose, inputTokens, ...request }, at) => {
    const heading = `== Prompt ${at + 1} of ${prompts.length}: ${purpose}, ${count(inputTokens, "token")}`;
    return `${heading}\n${printable(paragraphs(...textsOf(request)))}`;
  });
  return `${paragraphs(...lists, ...texts)}\n\n`;
}
