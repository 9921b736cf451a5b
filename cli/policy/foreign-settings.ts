import { Flag, listOf, namesOf, Text } from "@riffle/engine/policy/fields";
import * as z from "zod";
import { fromFnmatch, fromFolder, fromRegex, fromTop } from "./foreign-globs.ts";

/** Our keys and their values, and the items of a list that could not be carried over. */
export interface Translation {
  values: Record<string, unknown>;
  lost?: string[];
}

/** Gives nothing for a value that it does not understand. `all` holds the file's other keys. */
type Translator = (
  value: unknown,
  place: { folder: string; all: Map<string, unknown> },
) => Translation | undefined;

export interface SettingsFile {
  /** The first that exists is read. */
  names: string[];
  /** Any folder may have one, from which only the ignored files are taken. */
  nested?: string;
  /** Keys that every review reads from the file itself. */
  guidance: RegExp;
  keys: Record<string, Translator>;
}

function from<Value>(
  schema: z.ZodType<Value>,
  translate: (value: Value, place: Parameters<Translator>[1]) => Translation | undefined,
): Translator {
  return (written, place) => {
    const { success, data } = schema.safeParse(written);
    return success ? translate(data, place) : undefined;
  };
}

const sets = (key: string, value: unknown): Translation => ({ values: { [key]: value } });
const NOTHING: Translation = { values: {} };
const ON_REQUEST = sets("review.when", "on-request");
const FIRST_PUSH = sets("review.when", "first-push");
const STRICT = sets("review.severity", "strict");
const RELAXED = sets("review.severity", "relaxed");

const Names = namesOf(Text);
const flag = (on: Translation, off: Translation) => from(Flag, (value) => (value ? on : off));
const choice = (choices: Record<string, Translation>) =>
  from(Text, (value) => new Map(Object.entries(choices)).get(value.toLowerCase()));

/** `convert` gives nothing for an item that has no counterpart. */
function each(
  key: string,
  convert: (item: string) => string | undefined = (item) => item,
  schema: z.ZodType<string[]> = Names,
): Translator {
  return from(schema, (items) => ({
    ...sets(
      key,
      items.flatMap((item) => convert(item) ?? []),
    ),
    lost: items.filter((item) => !convert(item)),
  }));
}

const drafts = flag(sets("review.drafts", true), NOTHING);
const language = from(Text, (name) => (/^en\b/i.test(name) ? NOTHING : sets("review.language", name)));
const plainLabel = (label: string) => (/[*?]/.test(label) ? undefined : label);
const branches = (key: string) => each(key, (regex) => fromRegex(regex)?.replace(/^\//, ""), listOf(Text));

/** What CodeRabbit leaves out by itself. A plain filter that names one brings it back, and makes no allowlist. */
const CODE_RABBIT_DEFAULT =
  /^\*\*\/(?:(?:dist|node_modules|[_@]*gen(?:erated)?_*)\/\*\*|\*\.(?:lock|svg|map|csv|tsv|log|min\.js|pb\.go)|package-lock\.json|yarn\.lock|pnpm-lock\.yaml|go\.sum)$/;

const pathFilters = from(Names, (filters) => {
  const plain = filters.filter((glob) => !glob.startsWith("!"));
  const allowed = plain.filter((glob) => !CODE_RABBIT_DEFAULT.test(glob));
  const isAllowlist = allowed.length > 0 && !allowed.some((glob) => /^\*\*(?:\/\*)?$/.test(glob));
  const excluded = filters.filter((glob) => glob.startsWith("!")).map((glob) => fromTop(glob.slice(1)));
  return {
    values: {
      "exclude.files": [
        ...(isAllowlist ? ["**", ...plain.map((glob) => `!${fromTop(glob)}`)] : []),
        ...excluded,
      ],
      "include.files": plain.filter((glob) => !allowed.includes(glob)),
    },
  };
});

const wantedLabels = (labels: string[]) => labels.filter((label) => !label.startsWith("!"));

const prAgentApp = (app: string): Record<string, Translator> => ({
  [`${app}.pr_commands`]: from(listOf(Text), (commands) => (commands.length > 0 ? NOTHING : ON_REQUEST)),
  [`${app}.handle_push_trigger`]: flag(NOTHING, FIRST_PUSH),
  [`${app}.feedback_on_draft_pr`]: drafts,
});

export const SETTINGS_FILES: SettingsFile[] = [
  {
    names: [".coderabbit.yaml", ".coderabbit.yml"],
    guidance: /^(?:tone_instructions|reviews\.path_instructions|knowledge_base\.code_guidelines\.)/,
    keys: {
      language,
      "reviews.profile": choice({ assertive: STRICT, chill: NOTHING }),
      "reviews.path_filters": pathFilters,
      "reviews.behavior.path_filters": pathFilters,
      // A label starts a review even where automatic reviews are off.
      "reviews.auto_review.enabled": from(Flag, (enabled, { all }) =>
        enabled || wantedLabels(Names.catch([]).parse(all.get("reviews.auto_review.labels"))).length > 0
          ? NOTHING
          : ON_REQUEST,
      ),
      "reviews.auto_review.auto_incremental_review": flag(NOTHING, FIRST_PUSH),
      "reviews.auto_review.drafts": drafts,
      "reviews.auto_review.labels": from(Names, (labels) => ({
        values: {
          "review.labels": wantedLabels(labels),
          "exclude.prLabelsToIgnore": labels.flatMap((label) =>
            label.startsWith("!") ? label.slice(1) : [],
          ),
        },
      })),
      "reviews.auto_review.ignore_usernames": each("exclude.authors"),
    },
  },
  {
    names: [".pr_agent.toml"],
    guidance: /^pr_(?:reviewer|code_suggestions)\.extra_instructions$/,
    keys: {
      "config.response_language": language,
      "config.disable_auto_feedback": flag(ON_REQUEST, NOTHING),
      "config.ignore_pr_labels": each("exclude.prLabelsToIgnore"),
      "config.ignore_pr_authors": each("exclude.authors", (name) =>
        /[*^$\\|]/.test(name) ? undefined : name,
      ),
      "config.ignore_pr_source_branches": branches("exclude.sourceBranches"),
      "config.ignore_pr_target_branches": branches("exclude.targetBranches"),
      "ignore.glob": each("exclude.files", fromFnmatch),
      "ignore.regex": each("exclude.files", (regex) => fromRegex(regex, true), listOf(Text)),
      ...prAgentApp("github_app"),
      ...prAgentApp("gitlab"),
    },
  },
  {
    names: [".greptile/config.json", "greptile.json"],
    nested: "ignorePatterns",
    guidance: /^(?:instructions$|rules$|disabledRules$|customContext\.|directoryRules\..*\.instructions$)/,
    keys: {
      ignorePatterns: from(listOf(z.string()), (texts, { folder }) => {
        const lines = texts.flatMap((text) => text.split("\n")).map((line) => line.trim());
        const globs = lines.filter((line) => line && !line.startsWith("#"));
        return sets(
          "exclude.files",
          globs.map((line) => fromFolder(folder, line)),
        );
      }),
      strictness: choice({ 1: STRICT, 2: NOTHING, 3: RELAXED }),
      skipReview: choice({ automatic: ON_REQUEST }),
      triggerOnUpdates: flag(NOTHING, FIRST_PUSH),
      triggerOnDrafts: drafts,
      labels: each("review.labels", plainLabel),
      disabledLabels: each("exclude.prLabelsToIgnore", plainLabel),
      excludeAuthors: each("exclude.authors", (name) => name.replace(/^!/, "?")),
      excludeBranches: each("exclude.targetBranches", (name) => name.replace(/[[\]!]/g, "\\$&")),
    },
  },
  {
    names: [".cursor/config/bugbot.yaml"],
    guidance: /^$/,
    keys: {
      "triggers.drafts": drafts,
      "triggers.frequency": choice({ everypush: NOTHING, onceperpr: FIRST_PUSH }),
    },
  },
  {
    names: [".gemini/config.yaml"],
    guidance: /^$/,
    keys: {
      ignore_patterns: each("exclude.files"),
      "code_review.disable": flag(ON_REQUEST, NOTHING),
      "code_review.comment_severity_threshold": choice({
        low: STRICT,
        medium: NOTHING,
        high: RELAXED,
        critical: RELAXED,
      }),
      "code_review.max_review_comments": from(z.int(), (most) =>
        most < 0 ? undefined : sets("review.maxInlineComments", Math.min(most, 100)),
      ),
      "code_review.pull_request_opened.code_review": flag(NOTHING, ON_REQUEST),
      "code_review.pull_request_opened.include_drafts": drafts,
    },
  },
];
