import { CONFIG_FILES, POLICY_FOLDERS } from "@riffle/engine/policy/locations";
import type { Command } from "commander";
import { createFile, isPresent } from "../policy/create-file.ts";
import { policyRoot } from "../policy/folder-policy.ts";
import { CONFIG_TEMPLATE, RULES_TEMPLATE } from "../policy/templates.ts";

const RULE_PATHS = POLICY_FOLDERS.flatMap((folder) => [`${folder}/rules.md`, `${folder}/rules.d`]);

export function define(command: Command): void {
  command.argument("[path]", "a folder of the repository", ".").action(async (path: string) => {
    const root = await policyRoot(path);
    // A new file of ours would hide River Review's, so either one counts as there.
    const start = (file: string, text: string, equivalents: string[]) => {
      const existing = equivalents.find((name) => isPresent(root, name));
      if (existing) console.log(`Kept ${existing}`);
      else createFile(root, file, text);
    };
    start(".riffle.yaml", CONFIG_TEMPLATE, CONFIG_FILES);
    start(".riffle/rules.md", RULES_TEMPLATE, RULE_PATHS);
    console.log("Next: `riffle config` checks them, and `riffle review --dry-run` tries them with no model.");
  });
}
