import { PermanentError } from "@riffle/engine/errors";
import { type Command, Option } from "commander";
import { openDeployment, stageOption } from "../deployment.ts";
import { FORMATS, type Format, formatArtifact } from "../output/format.ts";
import { colorsFor } from "../output/print.ts";
import { checkoutNamed } from "../policy/folder-policy.ts";
import { findReview } from "../report/data/find-review.ts";
import { renderExplanation } from "../report/explain.ts";

export function define(command: Command): void {
  command
    .argument("[url|run|path]", "a pull or merge request, a run id, or a checkout (default: this checkout)")
    .addOption(
      new Option("--output <format>", "text explains; the others print the review")
        .choices(FORMATS)
        .default("text"),
    )
    .addOption(stageOption())
    .action(run);
}

async function run(
  name: string | undefined,
  { stage, output }: { stage?: string; output: Format },
): Promise<void> {
  const deployment = await openDeployment(stage);
  const checkout = stage === undefined ? await checkoutNamed(name ?? ".") : undefined;
  const found = await findReview(deployment.store, checkout ? undefined : name, checkout);
  if (!found) {
    const subject = checkout?.path ?? name;
    const hint = checkout
      ? "Run riffle review, or name a pull request's URL or a run id."
      : stage === undefined
        ? "For a deployment's review, add --stage."
        : "It may have expired.";
    throw new PermanentError(
      `No review${subject ? ` of ${subject}` : ""} is stored in ${deployment.name}. ${hint}`,
    );
  }
  const colors = colorsFor(process.stdout);
  process.stdout.write(
    output === "text"
      ? renderExplanation(found.review, found.otherRuns, colors)
      : await formatArtifact(found.review.artifact, output, colors),
  );
}
