import * as z from "zod";

export const INTENT_FOLDER = ".intent/";

export const BASELINE_QUESTIONS = {
  asked: "What were you asked to do, in the requester's own words?",
  assumed: "What did you assume without being told?",
  abandoned: "What did you try and then abandon, and why?",
  incidental: "Which parts of the change are incidental to the request?",
  verified: "What did you verify, how, and what did you not verify?",
} as const;

const Sentence = z.string().trim().min(1).max(2000);
const Sentences = z.array(Sentence).max(40);

export const Question = z.object({
  topic: z.enum(["asked", "assumed", "abandoned", "incidental", "verified", "house-rule", "follow-up"]),
  rule: z.string().max(500).optional().describe("For `house-rule`: the path of the file that holds the rule"),
  question: Sentence,
});
export type Question = z.infer<typeof Question>;

export const Answer = z.string().trim().min(1).max(4000);

/** What the Reviewer writes. The rest of a document is recorded for it. */
export const IntentDraft = z.object({
  problem: Sentence.describe("What was asked for, and why"),
  assumptions: Sentences,
  openQuestions: Sentences,
  approach: Sentence,
  trials: z.array(z.object({ tried: Sentence, outcome: Sentence })).max(40),
  tour: z
    .array(
      z.object({ hunks: z.array(z.string().max(40)).min(1).describe("Hunk ids"), explanation: Sentence }),
    )
    .max(200),
  verified: Sentences,
  unverified: Sentences,
});
export type IntentDraft = z.infer<typeof IntentDraft>;

export const HunkPlace = z.object({ id: z.string(), path: z.string(), startLine: z.int(), endLine: z.int() });
export type HunkPlace = z.infer<typeof HunkPlace>;

export const IntentDocument = z.object({
  version: z.literal(1),
  branch: z.string(),
  changeDigest: z.string().describe("Tells whether the change is still the one that was described"),
  ...IntentDraft.shape,
  tour: z.array(z.object({ hunks: z.array(HunkPlace), explanation: Sentence })),
  interview: z.array(Question.extend({ answer: Answer })),
});
export type IntentDocument = z.infer<typeof IntentDocument>;

export function intentPath(branch: string): string {
  return `${INTENT_FOLDER}${branch}.json`;
}

/** Ours first, then where Review Assist puts it. */
export function intentPaths(branch: string): string[] {
  return [intentPath(branch), intentPath(branch.replace(/[^\w.-]+/g, "-"))];
}
