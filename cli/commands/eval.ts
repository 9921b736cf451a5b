import type { Command } from "commander";
import { evaluate } from "../eval/evaluate.ts";

export function define(command: Command): void {
  command
    .option("--cases <path>", "a JSON Lines file of cases, or a folder of fixtures", "test/fixtures/review")
    .option("--repos <folder>", "the folder that holds each case's clone as <owner>/<name>")
    .option("--policy <path>", "score this checkout's policy files, not those at each case's base")
    .option("--model <name>", "the reviewing model (default: RIFFLE_MODEL)")
    .option("--judge <name>", "the judging model (default: the reviewing one)")
    .option("--no-context", "show the model the diff alone")
    .option("--lift", "run with and without context, and report the difference")
    .option("--requests <file>", "call no model: write the unanswered requests in OpenAI's Batch format")
    .option("--answers <file>", "call no model: read Batch results")
    .option("--ledger <file>", "append the score here (default: in the data folder)")
    .option("--details <file>", "write every artifact and judgement as JSON")
    .option("--gate", "exit 2 under 70% precision, or on any comment on a clean change")
    .action(evaluate);
}
