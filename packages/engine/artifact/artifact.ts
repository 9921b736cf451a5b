import * as z from "zod";
import { AttachmentRecord, Requirement } from "./attachments.ts";
import { Category, Finding, FindingOutcome, Severity, WaivedFinding } from "./finding.ts";
import { Plan, PolicyReport } from "./plan.ts";

export const Coverage = z.object({
  path: z.string(),
  state: z.enum(["reviewed", "reused", "skipped", "failed"]),
  reason: z.string(),
});
export type Coverage = z.infer<typeof Coverage>;

export const ContextEntry = z.object({
  path: z.string(),
  startLine: z.int(),
  endLine: z.int(),
  reason: z.string(),
  score: z.number(),
  tokens: z.int(),
  cut: z.boolean().describe("The definition goes on past these lines"),
});
export type ContextEntry = z.infer<typeof ContextEntry>;

export const CandidateRecord = z.object({
  path: z.string(),
  line: z.int().optional(),
  title: z.string(),
  severity: Severity,
  category: Category,
  reviewers: z.array(z.string()),
  fingerprint: z.string().optional(),
  outcome: z.enum(["kept", "merged", "dropped", "suppressed", "unverified"]),
  reason: z.string(),
});
export type CandidateRecord = z.infer<typeof CandidateRecord>;

const StageUsage = z.object({
  stage: z.string(),
  milliseconds: z.number(),
  modelCalls: z.int(),
  inputTokens: z.int(),
  outputTokens: z.int(),
});

export const Usage = z.object({
  modelCalls: z.int(),
  inputTokens: z.int(),
  outputTokens: z.int(),
  cachedTokens: z.int(),
  cacheWriteTokens: z.int().default(0),
  sequentialCalls: z.int().describe("The longest chain of model calls that waited for one another"),
  dollars: z.number().optional(),
  stages: z.array(StageUsage),
});
export type Usage = z.infer<typeof Usage>;

export const Cost = z.object({
  tokens: z.int().describe("As billed: output, and input with cache writes at 1.25 and reads at 0.1"),
  dollars: z.number().optional(),
});
export type Cost = z.infer<typeof Cost>;

export const Interruption = z.object({
  cause: z
    .enum(["throttled", "stopped", "rejected", "budget", "unanswered"])
    .describe("`rejected`: a wrong key or an empty quota. `stopped`: the caller asked for it"),
  message: z.string(),
  retryAfterMs: z.number().optional(),
});
export type Interruption = z.infer<typeof Interruption>;

export const IntentReport = z.object({
  path: z.string(),
  stale: z.boolean(),
  assumptions: z.array(z.string()),
  unverified: z.array(z.string()),
  contradictions: z.array(z.string()),
});
export type IntentReport = z.infer<typeof IntentReport>;

export const ARTIFACT_VERSION = 1;

export const OpenQuestion = z.object({ rule: z.string(), question: z.string() });

export const WalkthroughStep = z.object({
  purpose: z.string(),
  paths: z.array(z.string()),
  attention: z
    .array(z.object({ path: z.string(), line: z.int().optional(), why: z.string() }))
    .describe("Places that deserve a person's eyes. They are no findings"),
});
export type WalkthroughStep = z.infer<typeof WalkthroughStep>;

export const Artifact = z.object({
  version: z.literal(ARTIFACT_VERSION),
  runId: z.string(),
  createdAt: z.iso.datetime(),
  change: z.object({
    id: z.string(),
    title: z.string(),
    url: z.string().optional(),
    base: z.string(),
    head: z.string(),
  }),
  status: z.enum(["complete", "partial", "checks-only", "inconclusive", "skipped"]),
  statusReason: z.string().optional().describe("Why the status is not `complete`"),
  checksSuffice: z.boolean().optional().describe("The policy leaves this change to the model-free checks"),
  interruption: Interruption.optional().describe(
    "Why model calls ended early. Finished ones are not paid again",
  ),
  verdict: z.enum(["clear", "changes-needed", "human-review-required", "incomplete"]),
  suggestedLoopSignal: z.enum([
    "ESCALATE_HUMAN",
    "REVISE_REQUIRED",
    "CONVERGED",
    "STOP_OSCILLATED",
    "NO_SIGNAL",
  ]),
  summary: z.string().describe("What the change does"),
  walkthrough: z
    .array(WalkthroughStep)
    .default([])
    .describe("Every changed file, in reading order. Empty for a tiny change, or if the model gave none"),
  focus: z.string().optional().describe("What the reviewers were asked to look hardest at"),
  only: z
    .array(z.string())
    .optional()
    .describe(
      "Globs of the part that was reviewed. The status, verdict and findings are for that part alone",
    ),
  model: z.string().optional(),
  plan: Plan,
  policy: PolicyReport,
  findings: z.array(Finding).describe("Everything that stands, new or still open, most severe first"),
  waived: z.array(WaivedFinding).default([]).describe("What members waived, here or in an earlier change"),
  earlier: z.array(FindingOutcome).describe("The outcome of each earlier finding"),
  candidates: z.array(CandidateRecord),
  questions: z
    .array(OpenQuestion)
    .describe("House rules that the change triggered and the code did not settle"),
  intent: IntentReport.optional(),
  requirements: z.array(Requirement).default([]).describe("What the linked issues ask of the code"),
  attachments: z.array(AttachmentRecord).default([]).describe("What was read from outside the repository"),
  coverage: z.array(Coverage),
  context: z.array(ContextEntry),
  omittedContext: z.array(ContextEntry).describe("The best snippets that did not fit the budget"),
  redaction: z.object({ hits: z.record(z.string(), z.int()), deniedPaths: z.array(z.string()) }),
  notes: z.array(z.string()),
  usage: Usage,
  estimate: Cost.optional().describe("After a dry run: what the review would cost"),
});
export type Artifact = z.infer<typeof Artifact>;
