import { PermanentError } from "@riffle/engine/errors";
import { type Command, Option } from "commander";
import { openDeployment, stageOption } from "../deployment.ts";
import { FORMATS, type Format, formatArtifact } from "../output/format.ts";
import { colorsFor } from "../output/terminal.ts";
import { findReview } from "../report/data/find-review.ts";
import { renderExplanation } from "../report/explain.ts";

export function define(command: Command): void {
  command
    .argument(
      "[url|run]",
      "a pull or merge request, for its latest review, or a run id (default: the latest run)",
    )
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
  const found = await findReview(deployment.store, name);
  if (!found) {
    const hint = stage === undefined ? "For a deployment's review, add --stage." : "It may have expired.";
    throw new PermanentError(
      `No review${name ? ` of ${name}` : ""} is stored in ${deployment.name}. ${hint}`,
    );
  }
  const colors = colorsFor(process.stdout);
  process.stdout.write(
    output === "text"
      ? renderExplanation(found.review, found.otherRuns, colors)
      : await formatArtifact(found.review.artifact, output, colors),
  );
}
