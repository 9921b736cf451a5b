import * as z from "zod";
import { Severity } from "../artifact/finding.ts";
import type { PolicyProblem } from "../artifact/plan.ts";
import { readDocument } from "./document.ts";
import { Globs, namesOf, numeric, oneOf, Pattern, Text } from "./fields.ts";
import { PHASES, type Skill } from "./policy.ts";
import { validate } from "./validate.ts";

export const SKILL_CATEGORIES = ["core", ...PHASES] as const;
const Categories = namesOf(oneOf(SKILL_CATEGORIES));

export const SkillId = Text.pipe(
  z.string().regex(/^\w[\w.-]{0,99}$/, "expected letters, digits, dots and dashes"),
);

const FrontMatter = z.object({
  id: SkillId,
  name: Text,
  description: Text,
  category: Categories.optional(),
  phase: Categories.optional(),
  applyTo: Globs.refine((globs) => globs.length > 0, "expected at least one glob"),
  trigger: Pattern.optional(),
  severity: oneOf(Severity.options).optional(),
  priority: numeric(z.number()).default(0),
  inputContext: namesOf(Text).default([]),
  dependencies: namesOf(Text).default([]),
});

/** Agent skills share the file name, and have a name and a description but none of these. */
const REVIEW_FIELD =
  /^["']?(?:apply_?to|inputContext)["']?\s*:|^(?:category|phase):\W*(?:core|(?:up|mid|down)stream)\b/im;

/** A file that is no review skill gives neither a skill nor a problem. */
export function parseSkill(path: string, text: string): { skill?: Skill; problems: PolicyProblem[] } {
  const [, head, body = ""] = /^(\s*---[ \t]*\n.*?\n)---[ \t]*(?:\n(.*))?$/s.exec(text) ?? [];
  const failed = (message: string, key?: string) => ({
    problems: [{ level: "error" as const, file: path, line: 1, key, message }],
  });
  if (!REVIEW_FIELD.test(head ?? text.slice(0, 2000))) return { problems: [] };
  if (head === undefined) return failed("the front matter must come first, between two lines of ---");
  const document = readDocument(path, head);
  if (document.problems.length > 0) return { problems: document.problems };
  const { value, problems } = validate(document, FrontMatter);
  if (!value || problems.length > 0) return { problems };
  const { category = [], phase = [], ...fields } = value;
  const named = [...category, ...phase];
  if (named.length === 0) return failed(`is required: one of ${SKILL_CATEGORIES.join(", ")}`, "category");
  if (!body.trim()) return failed("there are no instructions after the front matter");
  const phases = PHASES.filter((name) => named.includes(name) || named.includes("core"));
  return { skill: { ...fields, phases, body: body.trim(), path, builtIn: false }, problems };
}
