import * as z from "zod";
import { Severity } from "./finding.ts";

const SkillChoice = z.object({ id: z.string(), reason: z.string() });

export const RiskAction = z.enum(["comment_only", "escalate", "require_human_review"]);
export type RiskAction = z.infer<typeof RiskAction>;

export const PolicyProblem = z.object({
  level: z.enum(["warning", "error"]),
  file: z.string(),
  line: z.int().optional(),
  key: z.string().optional(),
  message: z.string(),
});
export type PolicyProblem = z.infer<typeof PolicyProblem>;

/** Which of a team's guidance reached the model. */
export const GuidanceReport = z.object({
  phases: z.array(z.string()),
  selectedSkills: z.array(SkillChoice),
  skippedSkills: z.array(SkillChoice),
  rules: z.array(
    z.object({
      path: z.string(),
      kind: z.enum(["rule", "house-rule", "memory"]),
      state: z.enum(["used", "truncated", "omitted"]),
      reason: z.string(),
    }),
  ),
  houseRules: z.enum(["absent", "empty", "unreadable", "present"]),
});
export type GuidanceReport = z.infer<typeof GuidanceReport>;

export const Plan = GuidanceReport.extend({
  scale: z.enum(["small", "medium", "large"]),
  reviewers: z.array(z.object({ role: z.string(), reason: z.string() })),
  chunks: z.array(z.object({ roles: z.array(z.string()), paths: z.array(z.string()), tokens: z.int() })),
  tokenBudget: z.int(),
});
export type Plan = z.infer<typeof Plan>;

export const PolicyReport = z.object({
  digest: z.string(),
  problems: z.array(PolicyProblem),
  editedFiles: z
    .array(z.string())
    .describe("Policy files that the change edits; it is reviewed under the old ones"),
  risks: z
    .array(z.object({ path: z.string(), action: RiskAction, reason: z.string(), explicit: z.boolean() }))
    .describe("Paths that a risk-map rule matches (`explicit`), or that its default makes stricter"),
  failOn: Severity.optional(),
  gateUnknown: z
    .boolean()
    .optional()
    .describe("The central policy is unreadable or has errors, and may set a gate"),
  folderGates: z
    .record(z.string(), Severity)
    .default({})
    .describe("By path, where a folder's own gate is stricter than `failOn`"),
  maxInlineComments: z.int(),
  language: z.string(),
});
export type PolicyReport = z.infer<typeof PolicyReport>;
