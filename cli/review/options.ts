import { statSync } from "node:fs";
import { PRIORITY, Severity, severityOfPriority } from "@riffle/engine/artifact/finding";
import { PermanentError } from "@riffle/engine/errors";
import { ReviewerRole } from "@riffle/engine/policy/config";
import { PHASES } from "@riffle/engine/policy/policy";
import { MAX_FOCUS } from "@riffle/engine/review-request";
import { globFault } from "@riffle/engine/text/glob";
import { commaList } from "@riffle/platforms/settings";
import { type Command, InvalidArgumentError, Option } from "commander";
import * as z from "zod";
import { FORMATS } from "../output/format.ts";

/** What is reviewed, and by whom. A plan stores it. */
export const Selection = z.object({
  base: z.string().optional().describe("The branch or commit to compare with; found if absent"),
  head: z.string().optional().describe("A commit to review in place of the work tree"),
  staged: z.boolean().optional().describe("Review the index in place of the work tree"),
  diff: z.string().optional(),
  only: z.array(z.string()).optional(),
  also: z.array(z.string()).optional(),
  reviewers: z.union([z.literal("auto"), z.array(ReviewerRole)]).optional(),
  focus: z.string().optional().describe("What the reviewers should look hardest at"),
  phase: z.enum(PHASES).optional(),
  skillSet: z.string().optional(),
  context: z.array(z.string()).optional(),
  dependency: z.array(z.string()).optional(),
});
export type Selection = z.infer<typeof Selection>;

export const ReviewOptions = Selection.extend({
  output: z.enum(FORMATS).default("text"),
  save: z.array(z.object({ format: z.enum(FORMATS), file: z.string() })).default([]),
  failOn: Severity.optional(),
  dryRun: z.boolean().default(false),
  debug: z.boolean().default(false),
  post: z.boolean().default(false),
  automatic: z.boolean().default(false),
  afresh: z.boolean().default(false),
});
export type ReviewOptions = z.infer<typeof ReviewOptions>;

const RANGE = ["base", "head", "staged"];
const collect = (text: string, earlier: string[] = []) => [...earlier, ...commaList(text)];

function reviewers(text: string): Selection["reviewers"] {
  const roles = z.array(ReviewerRole).min(1).safeParse(commaList(text));
  if (roles.success) return roles.data;
  if (text === "auto") return text;
  throw new InvalidArgumentError(`Allowed are auto, or some of ${ReviewerRole.options.join(", ")}.`);
}

const SEVERITIES = Severity.options.map((name) => `${name} (${PRIORITY[name]})`).join(", ");

function severity(text: string): Severity {
  const found = Severity.safeParse(text).data ?? severityOfPriority(text);
  if (!found) throw new InvalidArgumentError(`Allowed choices are ${SEVERITIES}.`);
  return found;
}

function focus(text: string): string {
  if (!text.trim() || text.length > MAX_FOCUS)
    throw new InvalidArgumentError(`Give 1 to ${MAX_FOCUS} characters.`);
  return text.trim();
}

function glob(text: string, earlier: string[] = []): string[] {
  const fault = text.trim() ? globFault(text) : "it is empty";
  if (fault) throw new InvalidArgumentError(`That is no glob: ${fault}.`);
  return [...earlier, text];
}

function saved(text: string, earlier: ReviewOptions["save"] = []): ReviewOptions["save"] {
  const format = FORMATS.find((name) => text.startsWith(`${name}=`) && text !== `${name}=`);
  if (!format) throw new InvalidArgumentError(`Write FORMAT=FILE, with one of ${FORMATS.join(", ")}.`);
  return [...earlier, { format, file: text.slice(format.length + 1) }];
}

export function addRangeOptions(command: Command): Command {
  return command
    .option("--base <ref>", "the branch or commit to compare with (default: the default branch)")
    .option("--head <ref>", "review this commit and not the work tree")
    .addOption(new Option("--staged", "review what the next commit would record").conflicts("head"))
    .option("--reviewers <roles>", `auto, or some of ${ReviewerRole.options.join(", ")}`, reviewers);
}

export function addSelectionOptions(command: Command): Command {
  return addRangeOptions(command)
    .addOption(new Option("--diff <file>", "review a patch; - is standard input").conflicts(RANGE))
    .option("--only <glob>", "review only these files of the change; may be repeated", glob)
    .option(
      "--also <path>",
      "another checkout that uses this one's code; may be repeated",
      (path, earlier: string[] = []) => [...earlier, path],
    )
    .option("--focus <text>", "what the reviewers should look hardest at", focus)
    .addOption(new Option("--phase <phase>", "use the skills of this phase").choices(PHASES))
    .option("--skill-set <name>", "use the skills of this set")
    .option("--context <names>", "the inputs that skills may rely on", collect)
    .option("--dependency <names>", "the dependencies that skills may rely on", collect)
    .option("--debug", "show the configuration, masked prompts and answers as they happen");
}

export function addFailOn(command: Command): Command {
  return command.option(
    "--fail-on <severity>",
    `exit 2 on a finding at or above it: ${SEVERITIES}`,
    severity,
  );
}

export function addResultOptions(command: Command): Command {
  return addFailOn(command)
    .addOption(new Option("--output <format>", "what to print; text by default").choices(FORMATS))
    .option("--save <format=file>", "also write a format to a file; may be repeated", saved)
    .option("--dry-run", "call no model and post nothing: run the checks and estimate the cost")
    .option("--post", "with a URL: post the review to the pull or merge request")
    .option("--automatic", "with a URL: nobody asked for this review, so skip what the policy skips")
    .option("--afresh", "reuse no result of an earlier review");
}

export function isUrl(target: string): boolean {
  return /^https?:\/\//i.test(target);
}

export function checkTarget(target: string, options: ReviewOptions): void {
  const local = (["base", "head", "staged", "diff", "also"] as const).find(
    (name) => options[name] !== undefined,
  );
  if (isUrl(target) && local) throw new PermanentError(`--${local} cannot be used with a URL`);
  if (options.staged && options.diff !== undefined)
    throw new PermanentError("--staged cannot be used with a patch");
  if (options.only && options.post)
    throw new PermanentError("--only cannot be used with --post: what is posted speaks for the whole change");
  const remote = (["post", "automatic"] as const).find((name) => options[name]);
  if (!isUrl(target) && remote)
    throw new PermanentError(`--${remote} needs the URL of a pull or merge request`);
  if (isUrl(target)) return;
  const entry = statSync(target, { throwIfNoEntry: false });
  if (!entry)
    throw new PermanentError(`${target} does not exist. Name a branch or commit with --base or --head`);
  if (entry.isFile() && options.only)
    throw new PermanentError(`Quote the glob of --only: the shell has made ${target} an argument of its own`);
  if (entry.isFile() && /\.(patch|diff)$/.test(target))
    throw new PermanentError(`To review a patch, use --diff ${target}`);
}
