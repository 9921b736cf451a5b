import { type Command, Option } from "commander";
import {
  addFailOn,
  addRangeOptions,
  addResultOptions,
  addSelectionOptions,
  ReviewOptions,
  Selection,
} from "../review/options.ts";
import "../local/exit-on-signal.ts";
import { executePlan, printPlan } from "../review/plan.ts";
import { runReview } from "../review/run.ts";

const TARGET = "a folder, a pull or merge request, or - for a piped patch";
const EXIT_CODES = `
Exit codes:
  0 done, 1 bad usage or input, 2 findings at or above --fail-on, 3 unfinished`;

/** Options may stand before or after a step's name. */
function read(target: string | undefined, command: Command): [string, ReviewOptions] {
  const options = ReviewOptions.parse(command.optsWithGlobals());
  return target === "-" ? [".", { ...options, diff: "-" }] : [target ?? ".", options];
}

export function define(review: Command): void {
  addResultOptions(addSelectionOptions(review))
    .argument("[path|url]", TARGET)
    .addHelpText("after", EXIT_CODES)
    .action((target: string | undefined) => runReview(...read(target, review)));

  const plan = addSelectionOptions(review.command("plan"))
    .description("print the plan of a review as JSON, calling no model")
    .argument("[path|url]", TARGET)
    .action((target: string | undefined): Promise<void> => printPlan(...read(target, plan)));

  const exec = addResultOptions(addSelectionOptions(review.command("exec")))
    .description("carry out a plan, unless the change or the policy has moved on")
    .argument("[path|url]", TARGET)
    .addOption(
      new Option("--plan <file>", "what riffle review plan printed").conflicts(Object.keys(Selection.shape)),
    )
    .action((target: string | undefined, { plan: file }: { plan?: string }): Promise<void> => {
      const [place, options] = read(target, exec);
      return file === undefined ? runReview(place, options) : executePlan(file, target && place, options);
    });

  const verify = addFailOn(addRangeOptions(review.command("verify")))
    .description("check an artifact's schema, commit and policy, and apply the gate")
    .argument("<artifact>", "what --output json printed")
    .argument("[path]", "a folder in the repository")
    .action(async (file: string, path: string | undefined): Promise<void> => {
      const { verifyArtifact } = await import("../review/verify.ts");
      await verifyArtifact(file, ...read(path, verify));
    });
}
