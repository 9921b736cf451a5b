import * as z from "zod";
import { Raised } from "./attachments.ts";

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

/** P1 and P2. */
export function isSerious(severity: Severity): boolean {
  return isAtLeast(severity, "major");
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

export const Place = z.object({
  path: z.string(),
  side: z.enum(["new", "old"]).describe("`old` for removed code, whose lines count in the merge base"),
  line: z.int(),
  endLine: z.int(),
});
export type Place = z.infer<typeof Place>;

export const QuotedPlace = Place.extend({
  title: z.string(),
  evidence: z
    .string()
    .describe("The file's own text at these lines, with secrets masked. Empty if only the file is known"),
  added: z.boolean().optional().describe("The change wrote these lines"),
});
export type QuotedPlace = z.infer<typeof QuotedPlace>;

/** The `source` of a finding that no model-free check raised. */
export const MODEL_SOURCE = "model";

/** What it takes to recognize a finding in a later review. A comment's marker carries it. */
export const FindingIdentity = z.object({
  fingerprint: Fingerprint,
  ...QuotedPlace.shape,
  severity: Severity,
  category: Category,
  source: z.string().describe("`model`, or the name of the model-free check that raised it"),
  otherPlaces: z.array(QuotedPlace).default([]).describe("Where else it stands. It is fixed when all are"),
});
export type FindingIdentity = z.infer<typeof FindingIdentity>;

export function placesOf(finding: FindingIdentity): QuotedPlace[] {
  return [QuotedPlace.parse(finding), ...finding.otherPlaces];
}

/** Whether a finding has become graver, or has more places, than a comment shows. */
export function hasGrown(now: FindingIdentity, shown: FindingIdentity): boolean {
  return !isAtLeast(shown.severity, now.severity) || now.otherPlaces.length > shown.otherPlaces.length;
}

/** A member's decision not to act on a finding. */
export const Waiver = z.object({
  how: z.enum(["resolved", "dismissed", "withdrawn", "deleted", "remembered"]),
  by: z.string().optional().describe("Absent where the forge does not tell, as for a deleted thread"),
  entitled: z.boolean().describe("A maintainer made it, or a member other than the change's author"),
});
export type Waiver = z.infer<typeof Waiver>;

export const Finding = FindingIdentity.extend({
  priority: z.enum(PRIORITY),
  explanation: z.string().describe("Why the code is wrong"),
  impact: z.string().describe("What goes wrong, and for whom"),
  suggestion: z.string().describe("How to fix it, in words"),
  replacement: z.string().optional().describe("Code that replaces exactly the anchored lines"),
  proof: z.array(Place).default([]).describe("Lines outside the diff that bear it out"),
  anchor: Anchor.optional().describe("Absent when the lines lie outside the diff"),
  reviewers: z.array(z.string()).describe("The roles or checks that agree on it"),
  rule: z.string().optional().describe("The team's rule that it rests on"),
  skill: z.string().optional(),
  state: z.enum(["new", "open", "returned"]).describe("`returned`: reported, fixed, and now back"),
  late: z.boolean().describe("A P3 or P4 remark on lines that an earlier review saw: it starts no thread"),
  raised: Raised.optional().describe(
    "A member's comment or an annotation says it already: it starts no thread",
  ),
  waiver: Waiver.optional().describe("A waiver that does not lift the gate, so the finding still stands"),
});
export type Finding = z.infer<typeof Finding>;

/** How markers and local records store a finding between two reviews of one change. */
export const EarlierFinding = FindingIdentity.extend({
  commit: z.string().describe("The commit in which its lines on the new side count"),
  standing: z
    .enum(["open", "fixed", "settled"])
    .describe("`settled`: a member resolved, dismissed or deleted it"),
  waiver: Waiver.optional(),
  explanation: z.string().optional(),
  late: z.boolean().optional(),
  raised: Raised.optional(),
});
export type EarlierFinding = z.infer<typeof EarlierFinding>;

/** A marker keeps less than the whole finding. */
export function restored({
  explanation = "",
  late = false,
  ...earlier
}: Omit<EarlierFinding, "standing">): Finding {
  const blank = { impact: "", suggestion: "", reviewers: [], state: "open" };
  return Finding.parse({ ...earlier, ...blank, explanation, late, priority: PRIORITY[earlier.severity] });
}

/** The reason of a finding that closed because a new target branch already holds its code. */
export const LEFT_THE_CHANGE = "its code is no longer part of the change";

/** What this review concluded about an earlier finding. Its lines are carried to this review where they survive. */
export const FindingOutcome = EarlierFinding.extend({
  outcome: z
    .enum(["open", "fixed", "returned", "settled", "suppressed"])
    .describe("`standing` is the state before this review, so a fresh fix is `open` then `fixed`"),
  reason: z.string(),
});
export type FindingOutcome = z.infer<typeof FindingOutcome>;

export const WaivedFinding = FindingIdentity.extend({ waiver: Waiver });
export type WaivedFinding = z.infer<typeof WaivedFinding>;

/** The severity that a text such as "P2" stands for. */
export function severityOfPriority(text: unknown): Severity | undefined {
  return Severity.options.find((name) => PRIORITY[name] === String(text).toUpperCase());
}
