import { type Command, Option } from "commander";
import { backtest } from "../backtest/backtest.ts";
import { addModelOptions } from "../eval/models.ts";
import { parseBudget } from "../options.ts";
import "../local/exit-on-signal.ts";
import { PATH, parseLimit, SINCE_FORMS, textOrJson } from "../options.ts";

const OF_A_RUN = ["requests", "answers", "out", "afresh"];

export function define(command: Command): void {
  command
    .argument(...PATH)
    .option("--since <when>", `${SINCE_FORMS} (default: 90d, and all of history with --regressions)`)
    .option("--branch <ref>", "the branch that the changes were merged into", "HEAD")
    .option("--regressions", "only the changes that a later commit blames or reverts")
    .option("--limit <count>", "how many changes to replay", parseLimit, 20)
    .addOption(new Option("--list", "call no model: list every change").conflicts(OF_A_RUN))
    .addOption(
      new Option("--estimate", "call no model: estimate every change, and a month").conflicts(OF_A_RUN),
    )
    .option(
      "--budget <amount>",
      "billed tokens such as 2M, or dollars such as 5usd (default: thrice the estimate)",
      parseBudget,
    )
    .option("--policy <path>", "also replay under this folder's policy files, and compare")
    .option("--save-cases <file>", "write the replayed changes as cases for riffle eval")
    .option("--out <file>", "where to write the page; the data folder by default")
    .addOption(
      new Option("--afresh", "forget the answers of earlier runs, and ask again").conflicts([
        "requests",
        "answers",
      ]),
    )
    .addOption(textOrJson());
  addModelOptions(command).action(backtest);
}
