import * as z from "zod";
import type { IntentDocument } from "./document.ts";

const list = <Item extends z.ZodType>(item: Item) => z.array(item).default([]);
const Remark = z.string().optional();

const labelled = (label: string, text: string | undefined) => text && `${label}: ${text}`;
const lines = (...parts: (string | undefined)[]) => parts.filter(Boolean).join("\n");

const Anchor = z.object({ path: z.string(), hunk: z.object({ new_start: z.int(), new_lines: z.int() }) });

/** Review Assist's own format, read as ours. It records no digest of the change and no interview. */
export const ReviewAssistDocument = z
  .object({
    schema_version: z.literal("0.1"),
    problem: z.object({ statement: z.string(), user_asks: list(z.string()), out_of_scope: list(z.string()) }),
    assumptions: list(z.object({ assumption: z.string(), impact_if_wrong: Remark })),
    open_questions: list(z.object({ question: z.string(), context: Remark })),
    approach: z.object({
      requirements: list(z.object({ text: z.string() })),
      trials: list(z.object({ what: z.string(), outcome: z.string(), why_abandoned: Remark })),
      adopted: z.object({ summary: z.string(), rationale: Remark }),
    }),
    tour: list(
      z.object({ id: z.string(), what: z.string(), why: Remark, attention: Remark, anchors: list(Anchor) }),
    ),
    verification: z.object({
      performed: list(z.object({ description: z.string(), result: z.string() })),
      added_tests: list(z.object({ covers: z.string() })),
      not_verified: list(z.string()),
    }),
  })
  .transform(
    ({ problem, assumptions, open_questions, approach, tour, verification }): IntentDocument => ({
      version: 1,
      branch: "",
      changeDigest: "",
      problem: lines(
        problem.statement,
        ...problem.user_asks.map((ask) => labelled("Asked", ask)),
        ...problem.out_of_scope.map((part) => labelled("Out of scope", part)),
      ),
      assumptions: assumptions.map((one) => lines(one.assumption, labelled("If wrong", one.impact_if_wrong))),
      openQuestions: open_questions.map(({ question, context }) => lines(question, context)),
      approach: lines(
        approach.adopted.summary,
        approach.adopted.rationale,
        ...approach.requirements.map(({ text }) => labelled("Required", text)),
      ),
      trials: approach.trials.map(({ what, outcome, why_abandoned }) => ({
        tried: what,
        outcome: lines(outcome, why_abandoned),
      })),
      tour: tour.map(({ id, what, why, attention, anchors }) => ({
        hunks: anchors.map(({ path, hunk: { new_start: startLine, new_lines: length } }) => {
          return { id, path, startLine, endLine: startLine + Math.max(length - 1, 0) };
        }),
        explanation: lines(what, why, labelled("Look at", attention)),
      })),
      verified: [
        ...verification.performed.map(({ description, result }) => `${description}: ${result}`),
        ...verification.added_tests.map(({ covers }) => `Added a test: ${covers}`),
      ],
      unverified: verification.not_verified,
      interview: [],
    }),
  );
