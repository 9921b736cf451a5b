import { text } from "node:stream/consumers";
import { PermanentError } from "@riffle/engine/errors";
import { FORGES } from "@riffle/platforms/descriptors";
import { ForgeName } from "@riffle/platforms/event";
import { type Command, Option } from "commander";
import { stageOption } from "../deployment.ts";
import { parsePort } from "../options.ts";
import { printDiagnoses } from "../setup/advice.ts";
import { diagnosePolicy } from "../setup/policy-checks.ts";
import { inspectionOf } from "../setup/receiver.ts";
import { openTarget } from "../setup/target.ts";
import { connect, type RotationOptions } from "../setup/webhook-secret.ts";

type Options = RotationOptions & { stage?: string; url?: string; policyRepository?: string };

export async function define(parent: Command): Promise<void> {
  for (const forge of ForgeName.options) {
    const { summary, flags, setUp } = await FORGES[forge].loadAdmin();
    const command = parent
      .command(forge)
      .description(summary)
      .addOption(stageOption())
      .option("--url <url>", "where the forge reaches riffle serve")
      .option("--policy-repository <name>", "the repository on this forge that holds the central policy")
      .addOption(
        new Option("--rotate-secret", "change the webhook secret, and go on accepting the old one").conflicts(
          "dropPreviousSecret",
        ),
      )
      .option("--drop-previous-secret", "stop accepting the old webhook secret");
    for (const [flag, help, ...conflicts] of flags) {
      const option = new Option(flag, help).conflicts(conflicts);
      command.addOption(option.long === "--port" ? option.argParser(parsePort).default(0) : option);
    }
    command.action(async (options: Options) => {
      const address = command.getOptionValue(new Option(flags[0][0]).attributeName());
      const host = { [FORGES[forge].address.setting]: address };
      const policy = options.policyRepository?.replace(/^(?=[\w-][^:]*\/)/, `${forge}:`);
      const target = await openTarget(options.stage, options.url, host, policy);
      const inspection = inspectionOf(forge, target.stage, target.url);
      const connection = await setUp({ ...target, ...inspection, readToken, print: printDiagnoses }, options);
      await connect(target, forge, connection, options);
      printDiagnoses(await diagnosePolicy(target));
    });
  }
}

/** From a pipe, or typed unseen at a terminal. No flag takes a token, since command lines are public. */
async function readToken(message: string): Promise<string> {
  const typed = process.stdin.isTTY
    ? await (await import("@inquirer/password")).default({ message })
    : await text(process.stdin);
  const token = typed.trim();
  if (!/^[\x21-\x7e]+$/.test(token))
    throw new PermanentError(`${message}: expected one token on standard input.`);
  return token;
}
