import { Mode, modeSlot, readMode } from "@riffle/runtime/records/mode";
import { readRecord, updateRecord } from "@riffle/runtime/records/record";
import { Argument, type Command } from "commander";
import { openDeployment, stageOption } from "../deployment.ts";
import { findRepository, REPOSITORY_HELP } from "../find-repository.ts";

const MEANING: Record<Mode, string> = {
  on: "reviews are posted",
  shadow: "reviews are stored, and nothing is posted",
  off: "nothing is reviewed or posted",
};

export function define(command: Command): void {
  const choice = new Argument("[mode]", "default removes a setting; with no mode, show the present one");
  command
    .addArgument(choice.choices([...Mode.options, "default"]))
    .argument("[repository]", REPOSITORY_HELP)
    .option("--repo <repository>", "the same as the second argument")
    .addOption(stageOption())
    .action(run);
}

async function run(
  asked: string | undefined,
  named: string | undefined,
  options: { repo?: string; stage?: string },
) {
  const deployment = await openDeployment(options.stage);
  const { store } = deployment;
  const name = named ?? options.repo;
  const repository = name === undefined ? undefined : await findRepository(deployment, name);
  const slot = modeSlot(repository);
  const own = asked
    ? await updateRecord(store, slot, (record) => ({ ...record, mode: Mode.safeParse(asked).data }))
    : await readRecord(store, slot);
  const mode = await readMode(store, repository);
  console.log(`The mode of ${repository?.path ?? deployment.name} is ${mode}: ${MEANING[mode]}.`);
  if (own.mode && own.mode !== mode)
    console.log(`Its own mode, ${own.mode}, applies once the deployment is not off.`);
}
