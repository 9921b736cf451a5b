import * as z from "zod";
import { Requirement } from "../artifact/attachments.ts";
import { Category, PRIORITY, Severity } from "../artifact/finding.ts";
import { wordAmong } from "../inquiry/fields.ts";
import { LookUpShape } from "../inquiry/look-ups.ts";

export const MAX_TITLE = 200;
export const MAX_PROSE = 1500;

export const VERDICTS = ["keep", "false", "pre-existing", "intended", "trivial"] as const;

const text = z.string();
const proof = z.array(z.object({ path: text, line: z.int(), quote: text }));

/** The one shape of every answer about a chunk, the finder's and the verifier's: another would void the cache. */
export const AnswerShape = z.object({
  summary: text,
  lookUps: z.array(LookUpShape),
  findings: z.array(
    z.object({
      path: text,
      line: z.int(),
      quote: text,
      title: text,
      explanation: text,
      impact: text,
      suggestion: text,
      replacement: text.nullable(),
      severity: Severity,
      category: Category,
      rule: text.nullable(),
      proof,
      corrects: text.nullable(),
    }),
  ),
  verdicts: z.array(
    z.object({
      id: text,
      reason: text,
      verdict: z.enum(VERDICTS),
      severity: Severity,
      sameAs: text,
      title: text.nullable(),
      explanation: text.nullable(),
      proof,
    }),
  ),
  questions: z.array(z.object({ path: text, rule: text, question: text })),
  contradictions: z.array(z.object({ path: text, text })),
  // Last, so that a model writes its findings first.
  walkthrough: z.array(
    z.object({
      purpose: text,
      paths: z.array(text),
      attention: z.array(z.object({ path: text, line: z.int(), why: text })),
    }),
  ),
});

/** With issues or remarks at hand. Other changes are spared its tokens. */
export const SurroundedShape = AnswerShape.extend({
  verdicts: z.array(AnswerShape.shape.verdicts.element.extend({ raisedIn: text.nullable() })),
  requirements: z.array(
    z.object({
      quote: text,
      state: Requirement.shape.state,
      path: text.nullable(),
      line: z.int().nullable(),
    }),
  ),
});

const ESSENTIAL_KEYS = [SurroundedShape, AnswerShape.shape.findings.element]
  .flatMap(({ shape }) => Object.keys(shape))
  .filter((key) => !["walkthrough", "summary", "path", "line"].includes(key));

/** An answer that went wrong only in the walkthrough at its end, without that. */
export function withoutWalkthrough(answer: string): string | undefined {
  const at = answer.search(/[,}][\s{]*"walkthrough"\s*:/);
  const [head, tail] = [answer.slice(0, at), answer.slice(at)];
  const losesMore = new RegExp(`\\b(${ESSENTIAL_KEYS.join("|")})["']?\\s*:`).test(tail);
  return at > 0 && /"findings"\s*:/.test(head) && !losesMore ? `${head}}` : undefined;
}

const ALSO_CALLED = {
  critical: ["blocker", "P0"],
  major: ["high", "error"],
  minor: ["medium", "low"],
  info: ["nit"],
};

export function severityIn(said: unknown): Severity | undefined {
  return Severity.options.find((severity) =>
    wordAmong([severity, PRIORITY[severity], ...ALSO_CALLED[severity]], said),
  );
}
