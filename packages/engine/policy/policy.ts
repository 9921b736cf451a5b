import type { Severity } from "../artifact/finding.ts";
import type { GuidanceReport, PolicyProblem, RiskAction } from "../artifact/plan.ts";
import type { Config, Depth } from "./config.ts";
import type { MemoryEntry } from "./memory.ts";

export interface Rule {
  /** Its file, which may hold several rules. */
  path: string;
  /** The rule holds for this folder and below; "" is the whole repository. */
  folder: string;
  /** Globs that start at `folder` and narrow it. Empty: every file there. */
  applyTo: string[];
  /** Folders that turned it off. */
  except: string[];
  /** It is used only where the change touches on this. */
  topic?: string | undefined;
  /** Written for Riffle, for reviewers, for any coding agent, or for authors only, which raises no point of style. */
  standing: "own" | "reviewers" | "agents" | "authors";
  text: string;
  /** The file goes on past `text`. */
  truncated: boolean;
}

/** What a folder's own `.riffle.yaml` changes, there and below. Its globs start at the folder. */
export interface FolderSettings {
  folder: string;
  config: {
    review: { severity: Config["review"]["severity"] | undefined; depth: Depth | undefined };
    exclude: { files: string[] | undefined };
    include: { files: string[] | undefined };
    gate: { failOn?: Severity | undefined };
  };
  origins: Record<string, string>;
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
  /** A lock on the gate keeps its `comment_only` rules from exempting anything. */
  locked?: boolean;
  /** Where both maps speak of a path, the stricter holds. */
  central?: RiskMap | undefined;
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
  /** Where each of the central policy's locks was set, by the key or section that it names. */
  locks: Record<string, string>;
  /** The values that a lock set aside. */
  overridden: { key: string; value: unknown; origin: string }[];
  /** Of the folders above the changed files, shallowest first. Read them through `settingsFor`. */
  folders: FolderSettings[];
  /** The central policy locks a gate, so nothing in the repository may exempt a file or a change from it. */
  gateLocked: boolean;
  /** The central policy is unreadable or has errors, so it may hold a gate that Riffle cannot see. */
  gateUnknown: boolean;
  /** Some of `security` may be lost to a mistake or an unreadable file, so nothing may go to a model. */
  denyListUnknown: boolean;
  /** Names of the repositories that the central policy relates to this one. Some may be private. */
  related: string[];
  problems: PolicyProblem[];
  rules: Rule[];
  houseRules: HouseRules;
  riskMap: RiskMap;
  skills: Skill[];
  skillSets: Record<string, string[]>;
  memory: MemoryEntry[];
  /** Files that a policy file imports, or is a symbolic link to. */
  linkedFiles: string[];
  /** Changes with anything here but memory. */
  digest: string;
}
