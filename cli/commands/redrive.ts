import { count } from "@riffle/engine/text/count";
import type { Command } from "commander";
import { openDeployment, stageOption } from "../deployment.ts";

export function define(command: Command): void {
  command
    .option("--dry-run", "count the dead letters and move none")
    .addOption(stageOption())
    .action(async ({ stage, dryRun }: { stage?: string; dryRun?: boolean }) => {
      const { queues } = await openDeployment(stage);
      for (const [name, queue] of Object.entries(queues)) {
        const letters = dryRun ? (await queue.depth()).dead : await queue.redrive();
        console.log(`${name}: ${count(letters, "dead letter")}${dryRun ? "" : " queued again"}`);
      }
    });
}
