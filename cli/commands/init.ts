import { CONFIG_FILES, POLICY_FOLDERS } from "@riffle/engine/policy/locations";
import type { Command } from "commander";
import { createFile, isPresent } from "../local/files.ts";
import { PATH } from "../options.ts";
import { remark, say } from "../output/print.ts";
import { printableLine } from "../output/printable.ts";
import { isInGit, policyRoot } from "../policy/folder-policy.ts";
import { findForeignSettings, importSettings } from "../policy/import-settings.ts";
import { CONFIG_TEMPLATE, RULES_TEMPLATE } from "../policy/templates.ts";

const RULE_PATHS = POLICY_FOLDERS.flatMap((folder) => [`${folder}/rules.md`, `${folder}/rules.d`]);

export function define(command: Command): void {
  command
    .argument(...PATH)
    .option("--import", "copy other reviewers' ignore lists and triggers into the settings")
    .action(async (path: string, options: { import?: boolean }) => {
      const root = await policyRoot(path);
      // A new file of ours would hide River Review's, so either one counts as there.
      const start = (file: string, text: string, equivalents: string[]) => {
        const existing = equivalents.find((name) => isPresent(root, name));
        if (existing) console.log(`Kept ${existing}`);
        else createFile(root, file, text);
        return existing ?? file;
      };
      const settings = start(".riffle.yaml", CONFIG_TEMPLATE, CONFIG_FILES);
      start(".riffle/rules.md", RULES_TEMPLATE, RULE_PATHS);
      const foreign = await findForeignSettings(root);
      if (options.import) await importSettings(root, settings, foreign);
      else if (foreign.length > 0) {
        const names = printableLine(foreign.map(({ file }) => file.path).join(", "));
        console.log(
          `The ignore lists and triggers in ${names} apply once \`riffle init --import\` has copied them.`,
        );
      }
      if (await isInGit(root))
        say("Next: `riffle config` checks them, and `riffle review --dry-run` tries them with no model.");
      else
        remark(
          `${root} is not in a git repository, so there is no change to review. Run \`git init\`, or move the files to the top of a repository`,
        );
    });
}
