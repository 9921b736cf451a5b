import * as z from "zod";
import { RiskAction } from "../artifact/plan.ts";
import { countPatterns, globMatcher } from "../text/glob.ts";
import { memoized } from "../text/memoized.ts";
import { Depth } from "./config.ts";
import { FormatVersion, Globs, MAX_PATTERNS, oneOf, Text, TOO_MANY_PATTERNS } from "./fields.ts";
import type { Policy, RiskMap } from "./policy.ts";

const Action = oneOf(RiskAction.options);

const RiskRule = z
  .strictObject({
    pattern: Globs,
    action: Action.optional(),
    depth: oneOf(Depth.options).optional(),
    reason: Text.optional(),
  })
  .refine(({ action, depth }) => action ?? depth, { path: ["action"] });

export const RiskMapFile = z.strictObject({
  version: FormatVersion.optional(),
  rules: z
    .array(RiskRule)
    .refine(
      (rules) => countPatterns(rules.flatMap(({ pattern }) => pattern)) <= MAX_PATTERNS,
      TOO_MANY_PATTERNS,
    )
    .default([]),
  defaults: z.strictObject({ action: Action.default("comment_only") }).prefault({}),
});

export interface Risk {
  action: RiskAction;
  reason: string;
  /** A rule matched. Only an explicit `comment_only` exempts a path from the gate. */
  explicit: boolean;
}

const matcherOf = memoized((rule: RiskMap["rules"][number]) => globMatcher(rule.pattern), new WeakMap());

function riskAt({ rules, defaults }: RiskMap, path: string): Risk {
  const rule = rules.find((candidate) => candidate.action && matcherOf(candidate)(path));
  if (!rule?.action) return { action: defaults.action, reason: "the risk map's default", explicit: false };
  return { action: rule.action, reason: rule.reason ?? `matches ${rule.pattern.join(", ")}`, explicit: true };
}

function strictness({ action, explicit }: Risk): number {
  return action === "comment_only" && explicit ? -1 : RiskAction.options.indexOf(action);
}

/** The first rule that matches. A renamed file takes the stricter of its two paths. */
export function riskOf({ riskMap }: Pick<Policy, "riskMap">, file: { path: string; oldPath?: string }): Risk {
  const now = riskAt(riskMap, file.path);
  const before = file.oldPath && file.oldPath !== file.path ? riskAt(riskMap, file.oldPath) : now;
  return strictness(before) > strictness(now) ? before : now;
}

/** The depth that the first matching rule with one asks for. */
export function riskDepthOf({ riskMap }: Pick<Policy, "riskMap">, path: string): Depth | undefined {
  return riskMap.rules.find((rule) => rule.depth && matcherOf(rule)(path))?.depth;
}
