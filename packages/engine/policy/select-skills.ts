import { RE2JS } from "re2js";
import type { Change, ChangedFile } from "../change/change.ts";
import { PermanentError } from "../errors.ts";
import { globMatcher } from "../text/glob.ts";
import { phasesOf } from "./phases.ts";
import { PHASES, type Phase, type Policy, type Skill } from "./policy.ts";
import { changedLines, narrowness, relevance, wordsOf } from "./relevance.ts";

export interface SkillOptions {
  phase?: string | undefined;
  skillSet?: string | undefined;
  context?: readonly string[] | undefined;
  dependencies?: readonly string[] | undefined;
}

export interface SkillChoice {
  skill: Skill;
  selected: boolean;
  reason: string;
}

const ALWAYS_SUPPLIED = ["diff", "fullFile", "tests", "commitMessage", "repoConfig", "prDescription"];
/** Reviewers can search the repository through their look-ups. */
const OWN_DEPENDENCIES = ["code_search"];
const ADR = /(?:^|\/)(?:adrs?|decisions)\//i;

function matchFiles({ applyTo, trigger }: Skill, files: readonly ChangedFile[]): Omit<SkillChoice, "skill"> {
  const applies = globMatcher(applyTo);
  const covered = files.filter(({ path }) => applies(path));
  if (!covered[0]) return { selected: false, reason: "no changed file matches its applyTo" };
  if (!trigger) return { selected: true, reason: `applies to ${covered[0].path}` };
  const pattern = RE2JS.compile(trigger, RE2JS.MULTILINE);
  const file = covered.find((candidate) => pattern.test(changedLines(candidate)));
  if (!file) return { selected: false, reason: "no changed line matches its trigger" };
  return { selected: true, reason: `triggered by ${file.path}` };
}

function askedPhases(phase: string): Phase[] {
  const phases = PHASES.filter((name) => name === phase);
  if (phases.length === 0) throw new PermanentError(`--phase must be one of ${PHASES.join(", ")}`);
  return phases;
}

function askedSet({ skillSets }: Policy, name: string): string[] {
  const members = Object.hasOwn(skillSets, name) && skillSets[name];
  if (members) return members;
  throw new PermanentError(
    `--skill-set ${name} is in no registry.yaml. The sets are: ${Object.keys(skillSets).join(", ")}`,
  );
}

/** A choice for every skill, the team's before ours, then by priority and id. `files` are some of the change's. */
export function selectSkills(
  policy: Policy,
  change: Change,
  files: readonly ChangedFile[],
  options: SkillOptions,
): { phases: Phase[]; choices: SkillChoice[] } {
  const paths = change.files.map(({ path }) => path);
  const phases = options.phase ? askedPhases(options.phase) : phasesOf(paths);
  const members = options.skillSet ? askedSet(policy, options.skillSet) : undefined;
  const supplied = [...ALWAYS_SUPPLIED, ...(paths.some((path) => ADR.test(path)) ? ["adr"] : [])];
  const context = ["diff", ...(options.context?.length ? options.context : supplied)];
  const dependencies = options.dependencies?.length ? options.dependencies : OWN_DEPENDENCIES;

  const obstacle = (skill: Skill) => {
    if (members && !members.includes(skill.id)) return `not in the set ${options.skillSet}`;
    if (!skill.phases.some((phase) => phases.includes(phase)))
      return `its phase is ${skill.phases.join(" or ")}`;
    const input = skill.inputContext.find((name) => !context.includes(name));
    if (input) return `needs the context ${input} (--context)`;
    const dependency = skill.dependencies.find((name) => !dependencies.includes(name));
    return dependency && `needs the dependency ${dependency} (--dependency)`;
  };
  const ordered = policy.skills.toSorted(
    (a, b) => Number(a.builtIn) - Number(b.builtIn) || b.priority - a.priority,
  );
  const choices = ordered.map((skill) => {
    const reason = obstacle(skill);
    return reason ? { skill, selected: false, reason } : { skill, ...matchFiles(skill, files) };
  });
  return { phases, choices };
}

/** The order in which a short budget is spent: by `priority`, then by how closely each is aimed at this change. */
export function mostApt(
  choices: readonly SkillChoice[],
  paths: readonly string[],
  words: ReadonlySet<string>,
) {
  const scores = relevance(
    choices.map(({ skill: { name, description, body } }) => wordsOf(`${name} ${description} ${body}`)),
    words,
  );
  return choices
    .map((choice, at) => {
      const { applyTo, trigger, builtIn } = choice.skill;
      const aim = narrowness(applyTo, paths) + (trigger ? 1 : 0);
      return { choice, score: aim + (scores[at] ?? 0) + (builtIn ? 0 : 0.5) };
    })
    .sort((a, b) => b.choice.skill.priority - a.choice.skill.priority || b.score - a.score)
    .map(({ choice }) => choice);
}
