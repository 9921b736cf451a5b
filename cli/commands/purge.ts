import { copyPrefix } from "@riffle/review/central-policy";
import { modeSlot } from "@riffle/runtime/records/mode";
import { readRecord, updateRecord } from "@riffle/runtime/records/record";
import { AREAS, prefixOf } from "@riffle/runtime/store/keys";
import type { Command } from "commander";
import { openDeployment, stageOption } from "../deployment.ts";
import { findRepository, REPOSITORY_HELP } from "../find-repository.ts";
import { checkoutNamed } from "../policy/folder-policy.ts";

export function define(command: Command): void {
  command
    .argument("<repository>", `${REPOSITORY_HELP}; or a checkout, as . or a full path`)
    .option("--dry-run", "count what is stored and delete nothing")
    .addOption(stageOption())
    .action(run);
}

async function run(name: string, { stage, dryRun }: { stage?: string; dryRun?: boolean }): Promise<void> {
  const deployment = await openDeployment(stage);
  const { store } = deployment;
  const checkout = stage === undefined ? await checkoutNamed(name) : undefined;
  const repository = checkout ?? (await findRepository(deployment, name));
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
  if (await erase(copyPrefix(checkout ? { folder: repository.path } : repository)))
    console.log("  its last good copy as the central policy");
  if (mode && mode !== "on") console.log(`Its mode stays ${mode}.`);
}
