import type { Command } from "commander";
import { openDeployment, stageOption } from "../deployment.ts";
import { printDiagnoses } from "../setup/advice.ts";
import { diagnoseForges } from "../setup/forge-checks.ts";
import { diagnosePolicy } from "../setup/policy-checks.ts";
import { diagnoseRelated } from "../setup/related-checks.ts";
import { diagnoseModels, diagnoseQueues, diagnoseStore } from "../setup/service-checks.ts";

export function define(command: Command): void {
  command
    .addOption(stageOption())
    .option("--url <url>", "where the forge reaches riffle serve, if that is not stored")
    .action(run);
}

async function run(options: { stage?: string; url?: string }): Promise<void> {
  const found = await openDeployment(options.stage);
  const deployment = { ...found, url: options.url ?? found.url };
  console.log(`Checking ${deployment.name}.`);
  const checks = [
    diagnoseForges,
    diagnosePolicy,
    diagnoseRelated,
    diagnoseModels,
    diagnoseQueues,
    diagnoseStore,
  ];
  const diagnoses = (await Promise.all(checks.map((check) => check(deployment)))).flat();
  printDiagnoses(diagnoses);
  if (diagnoses.some(({ state }) => state === "fail")) process.exitCode = 1;
}
