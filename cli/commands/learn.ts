import type { Command } from "commander";
import { stageOption } from "../deployment.ts";
import { REPOSITORY_HELP } from "../find-repository.ts";
import { learn } from "../learn/learn.ts";
import { parseBudget } from "../options.ts";
import "../local/exit-on-signal.ts";
import { parseLimit, SINCE_FORMS, textOrJson } from "../options.ts";

export function define(command: Command): void {
  command
    .argument("[repository]", `${REPOSITORY_HELP}; by default the path of the remote origin`)
    .option("--path <folder>", "a folder of the checkout that gets the file", ".")
    .option("--since <when>", SINCE_FORMS, "180d")
    .option("--limit <count>", "how many merged changes to read at most", parseLimit, 200)
    .option("--estimate", "call no model: count the threads and estimate the cost")
    .option(
      "--budget <amount>",
      "tokens such as 200k, or dollars such as 2usd (default: a review's)",
      parseBudget,
    )
    .option("--out <file>", "where to write the rules (default: .riffle/rules.d/learned-DATE.md)")
    .addOption(stageOption())
    .addOption(textOrJson())
    .action(learn);
}
