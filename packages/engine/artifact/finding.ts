import * as z from "zod";

/** Most severe first. */
export const Severity = z.enum(["critical", "major", "minor", "info"]);
export type Severity = z.infer<typeof Severity>;

export const PRIORITY = { critical: "P1", major: "P2", minor: "P3", info: "P4" } as const;

/** Sorts the most severe first. */
export function compareSeverity(a: Severity, b: Severity): number {
  return Severity.options.indexOf(a) - Severity.options.indexOf(b);
}

export function isAtLeast(severity: Severity, floor: Severity): boolean {
  return compareSeverity(severity, floor) <= 0;
}

export const Category = z.enum([
  "correctness",
  "security",
  "concurrency",
  "error-handling",
  "performance",
  "compatibility",
  "testing",
  "dependency",
  "build",
  "documentation",
  "i18n",
  "accessibility",
  "convention",
]);
export type Category = z.infer<typeof Category>;

export const Fingerprint = z.string().regex(/^[0-9a-f]{16}$/, "expected 16 hexadecimal digits");

const AnchorLine = z.object({
  kind: z.enum(["added", "removed", "context"]),
  oldLine: z.int(),
  newLine: z.int(),
});

/** Lines of one hunk on which a forge accepts a comment. `start` equals `end` for a single line. */
export const Anchor = z.object({ path: z.string(), oldPath: z.string(), start: AnchorLine, end: AnchorLine });
export type Anchor = z.infer<typeof Anchor>;

/** What it takes to recognize a finding in a later review. A comment's marker carries it. */
export const FindingIdentity = z.object({
  fingerprint: Fingerprint,
  path: z.string(),
  side: z.enum(["new", "old"]).describe("`old` for removed code, whose lines count in the merge base"),
  line: z.int(),
  endLine: z.int(),
  severity: Severity,
  category: Category,
  title: z.string(),
  evidence: z.string().describe("The file's own text at these lines, with secrets masked"),
  source: z.string().describe("`model`, or the name of the model-free check that raised it"),
});
export type FindingIdentity = z.infer<typeof FindingIdentity>;

export const Finding = FindingIdentity.extend({
  priority: z.enum(PRIORITY),
  explanation: z.string().describe("Why the code is wrong"),
  impact: z.string().describe("What goes wrong, and for whom"),
  suggestion: z.string().describe("How to fix it, in words"),
  replacement: z.string().optional().describe("Code that replaces exactly the anchored lines"),
  anchor: Anchor.optional().describe("Absent when the lines lie outside the diff"),
  reviewers: z.array(z.string()).describe("The roles or checks that agree on it"),
  rule: z.string().optional().describe("The team's rule that it rests on"),
  skill: z.string().optional(),
  state: z.enum(["new", "open", "returned"]).describe("`returned`: reported, fixed, and now back"),
  late: z.boolean().describe("A P3 or P4 remark on lines that an earlier review saw: it starts no thread"),
});
export type Finding = z.infer<typeof Finding>;

/** A finding of an earlier review of the same change, read back from the forge or from disk. */
export const EarlierFinding = FindingIdentity.extend({
  commit: z.string().describe("The commit in which its lines count"),
  standing: z
    .enum(["open", "fixed", "settled"])
    .describe("`settled`: a member resolved, dismissed or deleted it"),
  explanation: z.string().optional(),
  late: z.boolean().optional(),
});
export type EarlierFinding = z.infer<typeof EarlierFinding>;

/** What this review concluded about an earlier finding. Its lines are carried to this review where they survive. */
export const FindingOutcome = EarlierFinding.extend({
  outcome: z
    .enum(["open", "fixed", "returned", "settled", "suppressed"])
    .describe("`standing` is the state before this review, so a fresh fix is `open` then `fixed`"),
  reason: z.string(),
});
export type FindingOutcome = z.infer<typeof FindingOutcome>;
