import { copyPrefix } from "@riffle/review/central-policy";
import { modeSlot } from "@riffle/runtime/records/mode";
import { readRecord, updateRecord } from "@riffle/runtime/records/record";
import { AREAS, prefixOf } from "@riffle/runtime/store/keys";
import type { Command } from "commander";
import { openDeployment, stageOption } from "../deployment.ts";
import { findRepositoryOrCheckout, REPOSITORY_OR_CHECKOUT_HELP } from "../find-repository.ts";

export function define(command: Command): void {
  command
    .argument("<repository>", REPOSITORY_OR_CHECKOUT_HELP)
    .option("--dry-run", "count what is stored and delete nothing")
    .addOption(stageOption())
    .action(run);
}

async function run(name: string, { stage, dryRun }: { stage?: string; dryRun?: boolean }): Promise<void> {
  const deployment = await openDeployment(stage);
  const { store } = deployment;
  const repository = await findRepositoryOrCheckout(deployment, name, stage);
  const { mode } = await readRecord(store, modeSlot(repository));
  console.log(
    `${dryRun ? "Stored about" : "Deleting"} ${repository.forge}:${repository.path} in ${deployment.name}`,
  );
  const erase = async (prefix: string) => (dryRun ? (await store.list(prefix)).length : store.erase(prefix));
  for (const area of AREAS) {
    const count = await erase(prefixOf(area, repository));
    // Without its mode, a repository that was off or in shadow would start to get comments.
    if (area === "state" && !dryRun && mode && mode !== "on") {
      await updateRecord(store, modeSlot(repository), (record) => ({ ...record, mode }));
    }
    console.log(`  ${area}: ${count}`);
  }
  if (await erase(copyPrefix(repository.forge === "local" ? { folder: repository.path } : repository)))
    console.log("  its last good copy as the central policy");
  if (mode && mode !== "on") console.log(`Its mode stays ${mode}.`);
}
