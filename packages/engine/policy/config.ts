import * as z from "zod";
import { Severity, severityOfPriority } from "../artifact/finding.ts";
import { SECRET_CATEGORIES } from "../redaction/category.ts";
import { DEFAULT_ENTROPY_THRESHOLD } from "../redaction/high-entropy.ts";
import { Flag, FormatVersion, Globs, listOf, namesOf, numeric, oneOf, Pattern, Text } from "./fields.ts";

export const ReviewerRole = z.enum([
  "bug-hunter",
  "security-scanner",
  "test-gap",
  "dependency-reviewer",
  "frontend-reviewer",
  "ci-cd-reviewer",
]);
export type ReviewerRole = z.infer<typeof ReviewerRole>;

/** From the least work to the most. */
export const Depth = z.enum(["quick", "standard", "deep"]);
export type Depth = z.infer<typeof Depth>;

function section<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.preprocess((value) => value ?? {}, z.strictObject(shape));
}

const whole = (min: number, max: number) => numeric(z.int().min(min).max(max));
const names = (about: string) => namesOf(Text).default([]).describe(about);
const globs = (about: string) => Globs.default([]).describe(about);
const weight = (value: number, about: string) =>
  numeric(z.number().min(0).max(1)).default(value).describe(about);
const cap = (about: string) => whole(0, 200_000).optional().describe(`Most characters of ${about}`);

const model = section({
  provider: Text.optional().describe("Model provider. On a server, one that the operator allows"),
  modelName: Text.optional().describe("Model name. On a server, one that the operator allows"),
  temperature: numeric(z.number().min(0).max(2)).optional().describe("Sent to the model only when set"),
  maxTokens: whole(1, 1_000_000)
    .optional()
    .describe("Output tokens for one answer. A value too small for an answer is raised"),
});

const review = section({
  language: Text.pipe(z.string().max(40))
    .default("en")
    .describe("Language of comments, such as `en` or `ja`"),
  severity: oneOf(["strict", "normal", "relaxed"])
    .default("normal")
    .describe("How much is reported: `strict` the most, `relaxed` the least"),
  depth: oneOf(Depth.options)
    .default("standard")
    .describe("How far reviewers look before they answer. The risk map can ask for more"),
  additionalInstructions: listOf(Text)
    .default([])
    .describe("Sentences given to every reviewer, added to those of the tiers below"),
  readOtherReviewers: Flag.default(true).describe(
    "Take guidance from the files of CodeRabbit, PR-Agent, Greptile, Bugbot, Gemini, Cursor and Copilot's path instructions",
  ),
  when: oneOf(["every-push", "first-push", "on-request"])
    .default("every-push")
    .describe("Which commits are reviewed without `/riffle review`. One that is not reviewed passes no gate"),
  labels: names("When set, only a change with one of these labels is reviewed without `/riffle review`"),
  drafts: Flag.default(false).describe("Review drafts too"),
  maxInlineComments: whole(0, 100)
    .default(10)
    .describe("Most inline comments for one review. The summary lists the rest"),
  reviewers: z
    .union(
      [z.literal("auto"), namesOf(oneOf(ReviewerRole.options))],
      `expected auto, or a list of ${ReviewerRole.options.join(", ")}`,
    )
    .default("auto")
    .describe("`auto` picks roles from the change; a list picks them by hand"),
  reviewerFiles: z
    .partialRecord(ReviewerRole, Globs)
    .default({})
    .describe("Globs that replace a role's own field of files"),
  outsiders: oneOf(["wait", "review"])
    .default("wait")
    .describe(
      "`wait`: an outsider's change needs a member's `/riffle review`. A repository can only be stricter than the operator",
    ),
  dependencyBots: oneOf(["checks-only", "review"])
    .default("checks-only")
    .describe("What a dependency bot's change gets"),
});

const exclude = section({
  files: globs("Globs of files that are not reviewed"),
  prLabelsToIgnore: names("A change with one of these labels is skipped"),
  authors: names("A change by one of these accounts is skipped. `*` is a wildcard"),
  sourceBranches: globs("A change from a branch that matches is skipped"),
  targetBranches: globs("A change into a branch that matches is skipped"),
});

const context = section({
  reviewMode: oneOf(["tiny", "medium", "large"])
    .default("medium")
    .describe("Tokens of retrieved context: `tiny` 1,024, `medium` 4,000, `large` 16,000"),
  budget: section({
    maxTokens: whole(256, 64_000).optional().describe("Overrides the mode. The changed code is not counted"),
    maxChars: whole(1024, 200_000).optional().describe("Characters of retrieved context. Both caps hold"),
    perSectionCaps: section({
      fullFile: cap("the rest of the changed files"),
      tests: cap("tests"),
      usages: cap("definitions and call sites"),
      config: cap("configuration"),
    }),
  }),
  ranking: section({
    enabled: Flag.default(true).describe("Rank snippets by the weights below"),
    weights: section({
      pathProximity: weight(0.2, "Lies near a changed file"),
      symbolUsage: weight(1, "Defines or uses a changed symbol"),
      siblingTest: weight(0.4, "Tests a changed file"),
      commitRecency: weight(0.1, "Changed lately"),
      imports: weight(0.8, "Imports a changed file, or is imported by one"),
      coChange: weight(0.3, "Often changed together with a changed file"),
      keywords: weight(0, "Shares rare words with the change"),
      vectors: weight(0.3, "Is close in meaning, when an embedding model is set"),
    }),
  }),
});

const redact = section({
  enabled: Flag.default(true).describe(
    "Mask secrets. A server honours `false` only where the operator allows it",
  ),
  categories: z
    .partialRecord(z.enum(SECRET_CATEGORIES), Flag)
    .default({})
    .describe("`false` turns one category off"),
  allowlist: listOf(Pattern)
    .default([])
    .describe("Regular expressions (RE2). A token that matches one is left alone"),
  denyFiles: globs("Globs added to the files that are never indexed or sent"),
  entropyThreshold: numeric(z.number().min(3).max(8))
    .default(DEFAULT_ENTROPY_THRESHOLD)
    .describe("Bits a character from which a token of 24 or more is masked"),
});

export const Config = z.strictObject({
  $schema: z.string().optional().describe("The JSON Schema, for editors"),
  version: FormatVersion.optional().describe("The format of this file"),
  model,
  review,
  include: section({
    files: globs(
      "Globs of files to review although they look generated, vendored, built or like a lock file",
    ),
  }),
  exclude,
  context,
  budget: section({
    tokensPerReview: whole(1000, 1_000_000_000)
      .optional()
      .describe("Tokens for one review. It can only lower the operator's budget"),
  }),
  security: section({ redact }),
  gate: section({
    failOn: z
      .preprocess(
        (value) => (value === false ? "off" : (severityOfPriority(value) ?? value)),
        oneOf([...Severity.options, "off"]),
      )
      .transform((value) => (value === "off" ? undefined : value))
      .optional()
      .describe("Fail the check at this severity or above, and when a review is incomplete. Off by default"),
  }),
  memory: section({
    suppressionEnabled: Flag.default(true).describe("`false` bypasses every suppression and deletes none"),
  }),
});
export type Config = z.infer<typeof Config>;
