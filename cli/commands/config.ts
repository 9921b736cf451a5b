import { Config } from "@riffle/engine/policy/config";
import type { Policy } from "@riffle/engine/policy/policy";
import { flatten } from "@riffle/engine/policy/resolve-config";
import { settingKeys } from "@riffle/engine/policy/schema-keys";
import type { Command } from "commander";
import { textOrJson } from "../options.ts";
import { printable, printableJson } from "../output/printable.ts";
import { folderPolicy, reportProblems } from "../policy/folder-policy.ts";

export function define(command: Command): void {
  command
    .argument("[path]", "a folder of the repository", ".")
    .addOption(textOrJson())
    .action(async (path: string, { output }: { output: string }) => {
      const policy = await folderPolicy(path);
      console.log(
        output === "json" ? asJson(policy) : printable(`${settings(policy)}\n\n${inventory(policy)}`),
      );
      reportProblems(policy.problems);
    });
}

function asJson({ config, origins, problems, riskMap, rules, houseRules, skills }: Policy): string {
  const files = {
    rules: rules.map(({ path }) => path),
    houseRules: { ...houseRules, files: houseRules.files.map(({ name }) => name) },
    skills: skills.map(({ id }) => id),
  };
  return printableJson(JSON.stringify({ config, origins, problems, riskMap, ...files }, null, 2));
}

function settings({ config, origins }: Policy): string {
  const values = new Map(flatten(config));
  return settingKeys(Config)
    .flatMap(({ key }) => {
      const entries = [...values.keys()].filter((name) => name.startsWith(`${key}.`));
      return entries.length > 0 ? entries : [key];
    })
    .map((key) => {
      const value = JSON.stringify(values.get(key)) ?? "not set";
      return `${key.padEnd(40)} ${value.padEnd(16)} ${origins[key] ?? "built in"}`;
    })
    .join("\n");
}

function inventory({ rules, houseRules, riskMap, skills, memory }: Policy): string {
  const sections = {
    Rules: rules.map(({ path }) => path),
    [`House rules (${houseRules.state})`]: [
      ...houseRules.files.map(({ name }) => name),
      ...houseRules.skipped.map(({ name, reason }) => `${name} is not read: ${reason}`),
    ],
    [`Risk map (${riskMap.defaults.action} by default)`]: riskMap.rules.map(
      ({ pattern, action }) => `${pattern.join(", ")}: ${action}`,
    ),
    "The team's skills": skills.filter(({ builtIn }) => !builtIn).map(({ id, path }) => `${id} (${path})`),
    Memory: memory.length > 0 ? [`entries: ${memory.length}`] : [],
  };
  return Object.entries(sections)
    .map(([title, lines]) => (lines.length > 0 ? [`${title}:`, ...lines].join("\n  ") : `${title}: none`))
    .join("\n");
}
