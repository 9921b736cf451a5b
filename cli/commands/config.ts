import { Config } from "@riffle/engine/policy/config";
import { CENTRAL } from "@riffle/engine/policy/locations";
import { lockOn } from "@riffle/engine/policy/locks";
import type { Policy, RiskMap, Rule } from "@riffle/engine/policy/policy";
import { flatten } from "@riffle/engine/policy/resolve-config";
import { describeScope } from "@riffle/engine/policy/rules/select";
import { settingKeys } from "@riffle/engine/policy/schema-keys";
import type { Command } from "commander";
import { PATH, textOrJson } from "../options.ts";
import { print } from "../output/print.ts";
import { folderPolicy, reportProblems } from "../policy/folder-policy.ts";

export function define(command: Command): void {
  command
    .argument(...PATH)
    .option("--repository <name>", "as this repository, such as acme/api, under the central policy")
    .option("--public", "as a public repository, under the central policy")
    .addOption(textOrJson())
    .action(
      async (path: string, { output, ...as }: { output: string; repository?: string; public?: boolean }) => {
        const policy = await folderPolicy(path, { ...as, everyFolder: true });
        print({ output }, [settings(policy), "", inventory(policy)], asJson(policy));
        reportProblems(policy.problems);
      },
    );
}

function asJson(policy: Policy): object {
  const { config, origins, locks, overridden, folders, related, problems, riskMap } = policy;
  const { rules, houseRules, skills } = policy;
  const files = {
    rules: [...new Set(rules.map(({ path }) => path))],
    ruleScopes: rules.map(({ text: _, ...scope }) => scope),
    houseRules: { ...houseRules, files: houseRules.files.map(({ name }) => name) },
    skills: skills.map(({ id }) => id),
  };
  return { config, origins, locks, overridden, folders, related, problems, riskMap, ...files };
}

function row(key: string, value: unknown, origin = "built in"): string {
  return `${key.padEnd(40)} ${(JSON.stringify(value) ?? "not set").padEnd(16)} ${origin}`;
}

function settings({ config, origins, locks }: Policy): string {
  const values = new Map(flatten(config));
  return settingKeys(Config)
    .flatMap(({ key }) => {
      const entries = [...values.keys()].filter((name) => name.startsWith(`${key}.`));
      return entries.length > 0 ? entries : [key];
    })
    .map((key) => {
      const lock = lockOn(locks, key);
      return row(key, values.get(key), origins[key]) + (lock ? `, locked by ${lock}` : "");
    })
    .join("\n");
}

function describeRule(rule: Rule): string {
  const topic = rule.topic ? ", where the change is on its subject" : "";
  return `${rule.path}: ${describeScope(rule)}${topic}${rule.standing === "authors" ? " (for authors)" : ""}`;
}

function riskRules(riskMap: RiskMap | undefined, prefix = ""): string[] {
  return (riskMap?.rules ?? []).map(
    ({ pattern, action, depth }) =>
      `${prefix}${pattern.join(", ")}: ${[action, depth].filter(Boolean).join(", ")}`,
  );
}

function inventory(policy: Policy): string {
  const { rules, houseRules, riskMap, skills, memory, folders, overridden, related } = policy;
  const optional = {
    "Overridden by a lock": overridden.map(({ key, value, origin }) => row(key, value, origin)),
    "Folders' settings": folders.flatMap(({ folder, config, origins }) =>
      flatten(config).map(([key, value]) => row(`${folder}/ ${key}`, value, origins[key])),
    ),
    "Related repositories": related,
  };
  const sections = {
    ...Object.fromEntries(Object.entries(optional).filter(([, lines]) => lines.length > 0)),
    Rules: [...new Set(rules.map(describeRule))],
    [`House rules (${houseRules.state})`]: [
      ...houseRules.files.map(({ name }) => name),
      ...houseRules.skipped.map(({ name, reason }) => `${name} is not read: ${reason}`),
    ],
    [`Risk map (${riskMap.defaults.action} by default)`]: [
      ...riskRules(riskMap.central, CENTRAL),
      ...riskRules(riskMap),
    ],
    "The team's skills": skills.filter(({ builtIn }) => !builtIn).map(({ id, path }) => `${id} (${path})`),
    Memory: memory.length > 0 ? [`entries: ${memory.length}`] : [],
  };
  return Object.entries(sections)
    .map(([title, lines]) => (lines.length > 0 ? [`${title}:`, ...lines].join("\n  ") : `${title}: none`))
    .join("\n");
}
