import * as z from "zod";
import { RiskAction } from "../artifact/plan.ts";
import { countPatterns, globMatcher } from "../text/glob.ts";
import { memoized } from "../text/memoized.ts";
import { Audience } from "./central-config.ts";
import { Depth } from "./config.ts";
import { readDocument } from "./document.ts";
import { FormatVersion, Globs, MAX_PATTERNS, oneOf, Text, TOO_MANY_PATTERNS } from "./fields.ts";
import type { Policy, RiskMap } from "./policy.ts";
import type { SourceFile } from "./source-file.ts";
import { validate } from "./validate.ts";

const Action = oneOf(RiskAction.options);

const RULE = {
  pattern: Globs,
  action: Action.optional(),
  depth: oneOf(Depth.options).optional(),
  reason: Text.optional(),
};

function riskMapFile<Rule extends RiskMap["rules"][number]>(rule: z.ZodType<Rule>) {
  return z.strictObject({
    version: FormatVersion.optional(),
    rules: z
      .array(rule.refine(({ action, depth }) => action ?? depth, { path: ["action"] }))
      .refine(
        (rules) => countPatterns(rules.flatMap(({ pattern }) => pattern)) <= MAX_PATTERNS,
        TOO_MANY_PATTERNS,
      )
      .default([]),
    defaults: z.strictObject({ action: Action.default("comment_only") }).prefault({}),
  });
}

const RiskMapFile = riskMapFile(z.strictObject(RULE));
export const CentralRiskMapFile = riskMapFile(z.strictObject({ ...RULE, ...Audience.shape }));

export function readRiskMap(
  file: SourceFile | undefined,
  central: RiskMap | undefined,
  locked: boolean,
): Pick<Policy, "riskMap" | "overridden" | "problems"> {
  const document = readDocument(file?.path ?? "", file?.text ?? "");
  const { value = RiskMapFile.parse({}), problems } = validate(document, RiskMapFile);
  const exempted = value.rules.flatMap(({ action, pattern }) =>
    locked && action === "comment_only" ? pattern : [],
  );
  const riskMap = { ...value, ...(locked && { locked }), central };
  if (exempted.length === 0) return { riskMap, overridden: [], problems };
  const message = "exempts no path: the central policy locks the gate";
  return {
    riskMap,
    overridden: [{ key: "comment_only", value: exempted, origin: document.file }],
    problems: [...problems, { level: "warning", file: document.file, key: "comment_only", message }],
  };
}

export interface Risk {
  action: RiskAction;
  reason: string;
  /** A rule matched. Only an explicit `comment_only` exempts a path from the gate. */
  explicit: boolean;
}

const matcherOf = memoized((rule: RiskMap["rules"][number]) => globMatcher(rule.pattern), new WeakMap());

function strictness({ action, explicit }: Risk): number {
  return action === "comment_only" && explicit ? -1 : RiskAction.options.indexOf(action);
}

const stricter = (risk: Risk, other: Risk) => (strictness(other) > strictness(risk) ? other : risk);

function ownRisk({ rules, defaults, locked }: RiskMap, path: string): Risk {
  const rule = rules.find((candidate) => candidate.action && matcherOf(candidate)(path));
  if (!rule?.action) return { action: defaults.action, reason: "the risk map's default", explicit: false };
  const explicit = !(locked && rule.action === "comment_only");
  return { action: rule.action, reason: rule.reason ?? `matches ${rule.pattern.join(", ")}`, explicit };
}

function riskAt(riskMap: RiskMap, path: string): Risk {
  const own = ownRisk(riskMap, path);
  const central = riskMap.central && ownRisk(riskMap.central, path);
  const saysNothing = (risk: Risk) => strictness(risk) === 0;
  if (!central || saysNothing(central)) return own;
  return saysNothing(own) ? central : stricter(central, own);
}

/** The first rule that matches. A renamed file takes the stricter of its two paths. */
export function riskOf({ riskMap }: Pick<Policy, "riskMap">, file: { path: string; oldPath?: string }): Risk {
  return stricter(riskAt(riskMap, file.path), riskAt(riskMap, file.oldPath || file.path));
}

/** The depth that each map's first matching rule with one asks for. */
export function riskDepthsOf({ riskMap }: Pick<Policy, "riskMap">, path: string): Depth[] {
  return [riskMap, riskMap.central].flatMap(
    (map) => map?.rules.find((rule) => rule.depth && matcherOf(rule)(path))?.depth ?? [],
  );
}
