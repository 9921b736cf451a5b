import * as z from "zod";
import type { PolicyProblem } from "../../artifact/plan.ts";
import { type PolicyDocument, readFrontMatter, readLeniently } from "../document.ts";
import { Flag, Globs, listOf, namesOf, Text } from "../fields.ts";
import type { SourceFile } from "../source-file.ts";
import { isRecord, validate } from "../validate.ts";

/** One piece of guidance, as a file gives it. Paths and globs start at the folder that the file is for. */
export interface Note {
  text?: string | undefined;
  /** A path or a glob. The files that it names hold the text. */
  include?: string | undefined;
  /** Absent or empty: every file. */
  applyTo?: string[] | undefined;
  /** It is used only where the change touches on this. */
  topic?: string | undefined;
  /** A deeper folder can turn it off by this name. */
  id?: string | undefined;
}

export interface Reading {
  notes: Note[];
  /** Ids of notes from the folders above. */
  disables?: string[];
  problems?: PolicyProblem[];
}

export type Format = (file: SourceFile) => Reading;

/** For tools in whose globs `*.ts` means the top folder only, and a lone `!glob` means everything else. */
function anchored(globs: readonly string[]): string[] {
  const fromTop = globs.map((glob) => glob.replace(/^(!?)(?=[^/!]+$)(?!\*\*$)/, "$1/"));
  return globs[0]?.startsWith("!") ? ["**", ...fromTop] : fromTop;
}

/** A folder written as `!(a|b)` is any folder, less those. */
const Minimatch = z.preprocess((glob) => {
  const [, before, names, after] = /^(.*\/|)!\(([^()]+)\)(\/.*|)$/.exec(String(glob)) ?? [];
  return names ? [`${before}*${after}`, `!${before}{${names.replaceAll("|", ",")}}${after}`] : glob;
}, Globs);

const Prose = z.string().optional();
const Scope = Globs.default([]);
const list = <Item extends z.ZodType>(item: Item) => listOf(item).default([]);
const section = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess((value) => value ?? {}, z.object(shape));

function structured<Value>(
  schema: z.ZodType<Value>,
  toReading: (value: Value) => Reading,
  reshape = (document: PolicyDocument) => document,
): Format {
  return ({ path, text }) => {
    const { value, problems } = validate(reshape(readLeniently(path, text)), schema);
    return { notes: [], ...(value && toReading(value)), problems };
  };
}

/** A file whose front matter is broken has no known scope. `fallback` is what to make of it then. */
function scoped<Head>(
  schema: z.ZodType<Head>,
  scopeOf: (head: Head) => Note | undefined,
  fallback?: Note,
): Format {
  return ({ path, text }) => {
    const { head, body } = readFrontMatter(path, text);
    const { value, problems } = validate(head, schema);
    const scope = value && problems.length === 0 ? scopeOf(value) : fallback;
    return { notes: scope ? [{ ...scope, text: body }] : [], problems };
  };
}

export const prose: Format = ({ text }) => ({ notes: [{ text }] });

/** `globs` and `paths` are Cursor's and Claude Code's names for `applyTo`. */
const withOwnHead = scoped(
  z.object({ applyTo: Scope, globs: Scope, paths: Scope }),
  ({ applyTo, globs, paths }) => {
    const all = [...applyTo, ...globs, ...paths];
    return { applyTo: all[0]?.startsWith("!") ? ["**", ...all] : all };
  },
  {},
);

/** A line `<!-- applyTo: [...] -->` is front matter for what follows, up to the next such line. */
export const ownRule: Format = (file) => {
  const [start = "", ...rest] = file.text.split(/^<!-- *(applyTo:.*?) *--> *\r?$/m);
  const sections = rest.flatMap((head, at) => (at % 2 === 0 ? `---\n${head}\n---\n${rest[at + 1]}` : []));
  const readings = [start, ...sections].map((text) => withOwnHead({ ...file, text }));
  return {
    notes: readings.flatMap(({ notes }) => notes),
    // A section's lines are not the file's.
    problems: readings.flatMap(({ problems = [] }, at) =>
      problems.map((problem) =>
        at === 0 ? problem : { level: problem.level, file: problem.file, message: problem.message },
      ),
    ),
  };
};

export const codeRabbit = structured(
  z.object({
    tone_instructions: Prose,
    reviews: section({ path_instructions: list(z.object({ path: Minimatch, instructions: z.string() })) }),
    knowledge_base: section({
      code_guidelines: section({
        enabled: Flag.default(true),
        filePatterns: list(
          z.preprocess(
            (pattern) => (isRecord(pattern) ? pattern : { files: pattern }),
            z.object({ files: Globs, applyTo: Scope }),
          ),
        ),
      }),
    }),
  }),
  ({ tone_instructions: tone, reviews, knowledge_base: { code_guidelines: guidelines } }) => ({
    notes: [
      { text: tone?.trim() && `The tone of comments: ${tone}` },
      ...reviews.path_instructions.map(({ path, instructions }) => ({
        text: instructions,
        applyTo: anchored(path),
      })),
      ...(guidelines.enabled ? guidelines.filePatterns : []).flatMap(({ files, applyTo }) =>
        files.map((include) => ({ include, applyTo: anchored(applyTo) })),
      ),
    ],
  }),
);

export const codeRabbitInstructions = scoped(
  z.object({ paths: Scope, exclude: Scope, enabled: Flag.default(true) }),
  ({ paths, exclude, enabled }) =>
    enabled ? { applyTo: anchored([...paths, ...exclude.map((glob) => `!${glob}`)]) } : undefined,
);

export const program: Format = ({ path }) => ({
  notes: [],
  problems: [{ level: "warning", file: path, message: "not read: Riffle runs no code of a repository" }],
});

const Extra = section({ extra_instructions: Prose });

export const prAgent = structured(
  z.object({ pr_reviewer: Extra, pr_code_suggestions: Extra }),
  (sections) => ({ notes: Object.values(sections).map(({ extra_instructions: text }) => ({ text })) }),
);

const GreptileRules = list(
  z.object({ rule: z.string(), id: Prose, scope: Scope, severity: Prose, enabled: Flag.default(true) }),
);
const GreptileFiles = list(z.object({ path: Text, scope: Scope }));

const greptileIncludes = (files: z.infer<typeof GreptileFiles>) =>
  files.map(({ path, scope }) => ({ include: path, applyTo: scope }));

/** `directoryRules` and `context` are not in Greptile's reference, but are in files that teams keep. */
export const greptile = structured(
  z.object({
    instructions: Prose,
    rules: GreptileRules,
    disabledRules: list(Text),
    directoryRules: z.record(z.string(), z.object({ instructions: Prose })).default({}),
    customContext: section({
      rules: GreptileRules,
      files: GreptileFiles,
      other: list(z.object({ content: Prose, context: Prose, scope: Scope })),
    }),
  }),
  ({ instructions, rules, disabledRules, directoryRules, customContext }) => ({
    notes: [
      { text: instructions },
      ...[...rules, ...customContext.rules]
        .filter(({ enabled }) => enabled)
        .map(({ rule, id, scope, severity }) => ({
          text: severity ? `${rule} (Severity: ${severity}.)` : rule,
          id,
          applyTo: scope,
        })),
      ...Object.entries(directoryRules).map(([glob, rule]) => ({ text: rule.instructions, applyTo: [glob] })),
      ...customContext.other.map(({ content, context, scope }) => ({
        text: content ?? context,
        applyTo: scope,
      })),
      ...greptileIncludes(customContext.files),
    ],
    disables: disabledRules,
  }),
);

export const greptileFiles = structured(
  z.object({ files: GreptileFiles }),
  ({ files }) => ({ notes: greptileIncludes(files) }),
  (document) =>
    Array.isArray(document.value) ? { ...document, value: { files: document.value } } : document,
);

const Blankable = z.preprocess((value) => (value === "" ? [] : value), Globs).default([]);

/** With no `alwaysApply`, `globs` or `description`, a rule is one that a person attaches by hand. */
export const cursor = scoped(
  z.object({ alwaysApply: Flag.default(false), globs: Blankable, description: Prose }),
  ({ alwaysApply, globs, description }) => {
    if (alwaysApply) return {};
    if (globs.length > 0) return { applyTo: anchored(globs) };
    return description?.trim() ? { topic: description } : undefined;
  },
);

/** Without `applyTo`, Copilot uses a file only when a person attaches it. */
export const copilot = scoped(
  z.object({ applyTo: Blankable, excludeAgent: namesOf(Text).default([]) }),
  ({ applyTo, excludeAgent }) =>
    applyTo.length > 0 && !excludeAgent.includes("code-review") ? { applyTo: anchored(applyTo) } : undefined,
);
