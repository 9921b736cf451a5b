import { PermanentError } from "@riffle/engine/errors";
import { MEMORY_PATH, type MemoryEntry, mergeMemory } from "@riffle/engine/policy/memory";
import { memorySlot, updateMemory } from "@riffle/runtime/records/memory";
import { readRecord } from "@riffle/runtime/records/record";
import type { Command } from "commander";
import { openDeployment, stageOption } from "../deployment.ts";
import { findRepository, originOf, REPOSITORY_HELP } from "../find-repository.ts";
import { readMemoryFile, updateMemoryFile } from "../memory/memory-file.ts";
import { type ListOptions, printEntries, withListOptions } from "../memory/print-entries.ts";
import { sayLine } from "../output/print.ts";
import { policyRoot, reportProblems } from "../policy/folder-policy.ts";

interface Options {
  stage?: string;
  path: string;
}

export function define(command: Command): void {
  const add = (name: string, description: string) =>
    command
      .command(name, { isDefault: name === "list" })
      .description(description)
      .argument("[repository]", `${REPOSITORY_HELP}; by default the path of the remote origin`)
      .option("--path <folder>", "a folder of the checkout", ".")
      .addOption(stageOption());
  withListOptions(
    add("list", "show the file's entries, and with a repository or --stage the deployment's too"),
  ).action(list);
  add("export", `copy the deployment's entries into ${MEMORY_PATH}`).action(exportEntries);
  add("import", `copy the entries of ${MEMORY_PATH} into the deployment`).action(importEntries);
}

async function openStored(name: string | undefined, root: string, stage: string | undefined) {
  const deployment = await openDeployment(stage);
  const repository = await findRepository(deployment, name ?? (await originOf(root)));
  const { store } = deployment;
  const { entries } = await readRecord(store, memorySlot(repository));
  return { store, repository, entries, name: `${repository.path} in ${deployment.name}` };
}

const counted = ({ length }: readonly MemoryEntry[]) => `${length} ${length === 1 ? "entry" : "entries"}`;

async function list(name: string | undefined, options: Options & ListOptions) {
  const root = await policyRoot(options.path);
  const file = await readMemoryFile(root);
  const stored = name || options.stage ? (await openStored(name, root, options.stage)).entries : [];
  reportProblems(file.problems);
  printEntries(mergeMemory(file.entries, stored), options);
}

async function exportEntries(name: string | undefined, { path, stage }: Options) {
  const root = await policyRoot(path);
  const stored = await openStored(name, root, stage);
  if (stored.entries.length === 0) return sayLine(`Nothing is remembered about ${stored.name}.`);
  await updateMemoryFile(root, (entries) => mergeMemory(entries, stored.entries));
  sayLine(`Copied ${counted(stored.entries)} of ${stored.name} to ${MEMORY_PATH}.`);
}

async function importEntries(name: string | undefined, { path, stage }: Options) {
  const root = await policyRoot(path);
  const file = await readMemoryFile(root);
  if (file.entries.length === 0) throw new PermanentError(`${MEMORY_PATH} is absent or has no entries.`);
  const { store, repository, name: target } = await openStored(name, root, stage);
  reportProblems(file.problems);
  await updateMemory(store, repository, (entries) => mergeMemory(entries, file.entries));
  sayLine(`Copied ${counted(file.entries)} to ${target}.`);
}
