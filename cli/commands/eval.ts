import { type Command, Option } from "commander";
import { evaluate } from "../eval/evaluate.ts";
import { addModelOptions } from "../eval/models.ts";

export function define(command: Command): void {
  addModelOptions(command)
    .option("--cases <path>", "a JSON Lines file of cases, or a folder of fixtures", "test/fixtures/review")
    .option("--repos <folder>", "the folder that holds each case's clone as <owner>/<name>")
    .option("--policy <path>", "score this checkout's policy files, not those at each case's base")
    .option("--no-context", "show the model the diff alone")
    .option("--no-surroundings", "withhold the fixtures' linked issues and other repositories")
    .option("--lift", "run with and without context, and report the difference")
    .addOption(
      new Option(
        "--comments <files...>",
        "review nothing: judge the comments in these --details files",
      ).conflicts(["lift", "context"]),
    )
    .option("--ledger <file>", "append the score here (default: in the data folder)")
    .option("--details <file>", "write every artifact and judgement as JSON")
    .option("--gate", "exit 2 under 70% precision, or on any comment on a clean change")
    .action(evaluate);
}
