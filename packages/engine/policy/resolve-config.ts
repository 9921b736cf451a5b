import type { PolicyProblem } from "../artifact/plan.ts";
import { Config } from "./config.ts";
import { documentOf, type PolicyDocument, readDocument } from "./document.ts";
import { type PolicyLimits, refusals } from "./limits.ts";
import type { Policy } from "./policy.ts";
import { isRecord, validate } from "./validate.ts";

/** The user's or the deployment's values. `name` is shown as their origin; text named `*.json` is JSON. */
export interface ConfigTier {
  name: string;
  text: string;
}

export interface ConfigTiers {
  defaults?: ConfigTier | undefined;
  /** From the command line, in the shape of the file. */
  overrides?: unknown;
  /** Absent on a user's own machine. */
  limits?: PolicyLimits | undefined;
}

/** Each value under its dotted key. A list is one value. */
export function flatten(value: unknown, key = ""): [key: string, value: unknown][] {
  if (value === undefined || value === null) return [];
  if (!isRecord(value) || Array.isArray(value)) return [[key, value]];
  return Object.entries(value).flatMap(([name, child]) => flatten(child, key ? `${key}.${name}` : name));
}

function toConfig(values: Iterable<[string, unknown]>): Config {
  const root: Record<string, unknown> = {};
  for (const [key, value] of values) {
    const path = key.split(".");
    let section = root;
    for (const name of path.slice(0, -1)) {
      const inner = section[name];
      section = section[name] = isRecord(inner) ? inner : {};
    }
    section[path.at(-1) ?? key] = value;
  }
  return Config.parse(root);
}

/** Lays each tier over the one below: built-in values, `defaults`, the repository's file, `overrides`. */
export function resolveConfig(
  repositoryFile: PolicyDocument | undefined,
  { defaults, overrides, limits }: ConfigTiers,
): Pick<Policy, "config" | "origins" | "problems"> {
  const values = new Map<string, unknown>();
  const origins: Policy["origins"] = {};
  const problems: PolicyProblem[] = [];
  const denyFiles = new Set<string>();
  const tiers = [
    defaults && readDocument(defaults.name, defaults.text),
    limits?.outsiders && documentOf("the operator", { review: { outsiders: limits.outsiders } }),
    repositoryFile,
    overrides !== undefined && documentOf("the command line", overrides),
  ];
  for (const tier of tiers) {
    if (!tier) continue;
    const checked = validate(tier, Config);
    problems.push(...checked.problems);
    if (!checked.value) continue;
    const refused = tier === repositoryFile ? refusals(checked.value, toConfig(values), limits) : undefined;
    for (const glob of checked.value.security.redact.denyFiles) {
      // What one tier denies, a higher one cannot take back.
      if (!glob.startsWith("!") || !("security.redact.denyFiles" in origins)) denyFiles.add(glob);
    }
    for (const [key, value] of flatten(checked.written)) {
      const line = tier.lineOf(key.split("."));
      const refusal = refused?.get(key);
      if (refusal) {
        problems.push({ level: "warning", file: tier.file, line, key, message: `ignored: ${refusal}` });
        continue;
      }
      values.set(key, value);
      origins[key] = line ? `${tier.file}:${line}` : tier.file;
    }
  }
  const config = toConfig(values);
  config.security.redact.denyFiles = [...denyFiles];
  return { config, origins, problems };
}
