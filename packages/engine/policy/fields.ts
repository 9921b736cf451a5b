import { RE2JS } from "re2js";
import * as z from "zod";
import { messageOf } from "../errors.ts";
import { countPatterns, globFault } from "../text/glob.ts";

const MAX_LIST_LENGTH = 500;

/** A list, or one item where people leave out the brackets. */
export function listOf<Item extends z.ZodType>(item: Item) {
  return z.preprocess(
    (value) => (Array.isArray(value) || value === undefined ? value : [value]),
    z.array(item).max(MAX_LIST_LENGTH),
  );
}

/** A list of names or globs, which people also write on one line with commas. */
export function namesOf<Item extends z.ZodType>(item: Item) {
  const split = (text: string) => text.split(/[,\n](?![^{]{0,500}\})/).filter((name) => name.trim());
  return z.preprocess((value) => (typeof value === "string" ? split(value) : value), listOf(item));
}

/** Text that YAML may have read as a number, such as the label `2024`. */
export const Text = z.preprocess(
  (value) => (typeof value === "number" ? String(value) : value),
  z.string().trim().min(1, "is empty"),
);

const Glob = Text.superRefine((glob, context) => {
  const message = globFault(glob);
  if (message) context.addIssue({ code: "custom", message });
});

export const MAX_PATTERNS = 1000;
export const TOO_MANY_PATTERNS = `over ${MAX_PATTERNS} globs, with each alternative in braces counted`;

export const Globs = namesOf(Glob).refine((globs) => countPatterns(globs) <= MAX_PATTERNS, TOO_MANY_PATTERNS);

/** One of these words, in any case, with `-` and `_` alike. */
export function oneOf<const Words extends readonly [string, ...string[]] | readonly string[]>(words: Words) {
  const plain = (word: string) => word.trim().toLowerCase().replaceAll("_", "-");
  return z.preprocess(
    (value) =>
      typeof value === "string" ? (words.find((word) => plain(word) === plain(value)) ?? value) : value,
    z.enum(words),
  );
}

/** `yes`, `no`, `on` and `off` were booleans in YAML 1.1, and people still write them. */
export const Flag = z.preprocess((value) => z.stringbool().safeParse(value).data ?? value, z.boolean());

/** A number, also in quotes. */
export function numeric(schema: z.ZodNumber) {
  const quoted = (value: unknown) => typeof value === "string" && /^\s*\d[\d_]*(\.\d+)?\s*$/.test(value);
  return z.preprocess((value) => (quoted(value) ? Number(String(value).replaceAll("_", "")) : value), schema);
}

export const FormatVersion = z.literal(["1", 1, "1.0"], 'this Riffle reads version "1" only');

/** RE2 runs in linear time, so a repository's pattern cannot hang a review. */
export const Pattern = Text.superRefine((pattern, context) => {
  try {
    if (pattern.length > 500) throw new Error("over 500 characters");
    if (RE2JS.compile(pattern).programSize() > 2000) throw new Error("too many repetitions");
  } catch (error) {
    context.addIssue({ code: "custom", message: `not an RE2 regular expression (${messageOf(error)})` });
  }
});
