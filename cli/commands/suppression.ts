import { PermanentError } from "@riffle/engine/errors";
import { FeedbackType, MEMORY_PATH, type MemoryEntry, mergeMemory } from "@riffle/engine/policy/memory";
import { archived, EXPIRY_FORMS } from "@riffle/engine/policy/memory-entries";
import type { Command } from "commander";
import { readMemoryFile, updateMemoryFile } from "../memory/memory-file.ts";
import { type ListOptions, printEntries, withListOptions } from "../memory/print-entries.ts";
import { addSuppression } from "../memory/suppress.ts";
import { PATH } from "../options.ts";
import { sayLine } from "../output/print.ts";
import { policyRoot, reportProblems } from "../policy/folder-policy.ts";

export function define(command: Command): void {
  command
    .command("add")
    .description(`hide a finding from later reviews, in ${MEMORY_PATH}`)
    .argument(...PATH)
    .requiredOption("--fingerprint <hex>", "the finding's 16 hexadecimal digits")
    .requiredOption("--feedback <type>", FeedbackType.options.join(", "))
    .requiredOption("--rationale <text>", "why")
    .option("--scope <scope>", "file (the default), subsystem or global")
    .option("--severity <severity>", "critical, major, minor or info")
    .option("--files <a,b>", "where it holds, the finding's own file first")
    .option("--pr <number>", "the change in which it came up")
    .option("--duplicate-of <hex>", "the finding that it repeats")
    .option("--expires <when>", EXPIRY_FORMS)
    .action(addSuppression);
  withListOptions(command.command("list", { isDefault: true }))
    .description("show the repository's suppressions")
    .argument(...PATH)
    .action(list);
  command
    .command("remove")
    .description("let a finding be reported again")
    .argument("<id>", "a suppression's id, or a fingerprint")
    .argument(...PATH)
    .action(remove);
}

const suppressionsIn = (entries: MemoryEntry[]) => entries.filter(({ type }) => type === "suppression");

async function list(path: string, options: ListOptions) {
  const { entries, problems } = await readMemoryFile(await policyRoot(path));
  reportProblems(problems);
  printEntries(suppressionsIn(entries), options);
}

async function remove(name: string, path: string) {
  await updateMemoryFile(await policyRoot(path), (entries) => {
    const gone = archived(suppressionsIn(entries), name);
    if (gone.length === 0) throw new PermanentError(`${MEMORY_PATH} has no suppression ${name}.`);
    return mergeMemory(entries, gone);
  });
  sayLine(`Archived ${name} in ${MEMORY_PATH}.`);
}
