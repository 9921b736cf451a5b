import type { Severity } from "../artifact/finding.ts";
import type { GuidanceReport, PolicyProblem, RiskAction } from "../artifact/plan.ts";
import type { Config, Depth } from "./config.ts";
import type { MemoryEntry } from "./memory.ts";

export interface Rule {
  path: string;
  /** The rule holds for this folder and below; "" is the whole repository. */
  folder: string;
  text: string;
  /** The file goes on past `text`. */
  truncated: boolean;
}

export interface HouseRules {
  state: GuidanceReport["houseRules"];
  /** `README.md` first, then by name. A name is the path below `.reviewer/`. */
  files: { name: string; text: string; truncated: boolean }[];
  skipped: { name: string; reason: string }[];
}

export interface RiskMap {
  /** Each has an action, a depth or both. */
  rules: {
    pattern: string[];
    action?: RiskAction | undefined;
    depth?: Depth | undefined;
    reason?: string | undefined;
  }[];
  defaults: { action: RiskAction };
}

export const PHASES = ["upstream", "midstream", "downstream"] as const;
export type Phase = (typeof PHASES)[number];

export interface Skill {
  id: string;
  name: string;
  description: string;
  /** A `core` skill has all three. */
  phases: Phase[];
  applyTo: string[];
  /** A regular expression that some changed line must match. */
  trigger?: string | undefined;
  severity?: Severity | undefined;
  priority: number;
  inputContext: string[];
  dependencies: string[];
  body: string;
  /** Its `SKILL.md`: in the repository, or below the built-in skills' folder. */
  path: string;
  builtIn: boolean;
}

/** All that a team has written down, as plain data. */
export interface Policy {
  config: Config;
  /** Where each value that is not built in came from, by dotted key. */
  origins: Record<string, string>;
  problems: PolicyProblem[];
  rules: Rule[];
  houseRules: HouseRules;
  riskMap: RiskMap;
  skills: Skill[];
  skillSets: Record<string, string[]>;
  memory: MemoryEntry[];
  /** Files that a policy file is a symbolic link to. */
  linkedFiles: string[];
  /** Changes with anything here but memory. */
  digest: string;
}
