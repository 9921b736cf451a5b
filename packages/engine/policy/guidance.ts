import type { Severity } from "../artifact/finding.ts";
import type { GuidanceReport } from "../artifact/plan.ts";
import type { Change } from "../change/change.ts";
import { memoized } from "../text/memoized.ts";
import { countTokens } from "../text/tokens.ts";
import { type Fitted, fit } from "./fit.ts";
import { houseRulePath, houseRulesPage } from "./house-rules.ts";
import type { HouseRules, Policy } from "./policy.ts";
import { wordsOfChange } from "./relevance.ts";
import { rememberedFor } from "./remembered.ts";
import { type SelectedRule, selectRules } from "./rules/select.ts";
import { mostApt, type SkillChoice, type SkillOptions, selectSkills } from "./select-skills.ts";

export interface Guidance {
  rules: SelectedRule[];
  houseRules: { name: string; text: string }[];
  skills: { id: string; severity?: Severity | undefined; text: string }[];
  memory: { id: string; text: string }[];
  report: GuidanceReport;
}

const TOKENS = { skills: 6000, memory: 1000 };

type Line = GuidanceReport["rules"][number];

const isKept = ({ state }: Fitted<unknown>) => state !== "omitted";
const overBudget = (kind: keyof typeof TOKENS) => `over the ${TOKENS[kind]} tokens for ${kind}`;

function fitHouseRules(all: HouseRules) {
  const { files, omitted, skipped } = houseRulesPage(all);
  const line = (name: string, state: Line["state"], reason: string): Line => ({
    path: houseRulePath(name),
    kind: "house-rule",
    state,
    reason,
  });
  const tooLong = "over the 20 KB for house rules";
  const lines = [
    ...files.map(({ name, truncated }) =>
      truncated ? line(name, "truncated", tooLong) : line(name, "used", "asked of every change"),
    ),
    ...omitted.map((name) => line(name, "omitted", tooLong)),
    ...skipped.map(({ name, reason }) => line(name, "omitted", reason)),
  ];
  return { texts: files.map(({ name, text }) => ({ name: houseRulePath(name), text })), lines };
}

function fitMemory(entries: Guidance["memory"]) {
  const fitted = fit(entries, { budget: TOKENS.memory, measure: countTokens });
  const lines = fitted.map(({ item, state }): Line => {
    return {
      path: item.id,
      kind: "memory",
      state,
      reason: state === "used" ? "concerns the changed files" : overBudget("memory"),
    };
  });
  return { texts: fitted.filter(isKept).map(({ item }) => item), lines };
}

/** Half a skill could mislead, so one that does not fit is skipped whole. */
function fitSkills(choices: readonly SkillChoice[], paths: readonly string[], words: () => Set<string>) {
  const leftOut = (ordered: readonly SkillChoice[]) =>
    fit(
      ordered.map((choice) => ({ choice, text: choice.skill.body })),
      { budget: TOKENS.skills, measure: countTokens },
    ).flatMap(({ item, state }) => (state === "used" ? [] : [item.choice]));
  const selected = choices.filter((choice) => choice.selected);
  const skipped = leftOut(selected).length > 0 ? leftOut(mostApt(selected, paths, words())) : [];
  return choices.map((choice) =>
    skipped.includes(choice) ? { ...choice, selected: false, reason: overBudget("skills") } : choice,
  );
}

/** What the reviewers are told about this change, or about `paths` in it. The same inputs give the same answer. */
export function selectGuidance(
  policy: Policy,
  change: Change,
  options: SkillOptions & { paths?: readonly string[] | undefined; now?: Date | undefined } = {},
): Guidance {
  const only = options.paths && new Set(options.paths);
  const files = change.files.filter(({ path }) => only?.has(path) ?? true);
  const paths = files.flatMap(({ path, oldPath }) => (path === oldPath ? [path] : [path, oldPath]));
  const wordsIn = memoized(wordsOfChange);
  const words = () => wordsIn(files);
  const rules = selectRules(policy.rules, paths, words);
  const houseRules = fitHouseRules(policy.houseRules);
  const memory = fitMemory(rememberedFor(policy, paths, options.now ?? new Date()));
  const { phases, choices } = selectSkills(policy, change, files, options);
  const skills = fitSkills(choices, paths, words);
  const selected = skills.filter((choice) => choice.selected);
  const named = ({ skill, reason }: SkillChoice) => ({ id: skill.id, reason });
  return {
    rules: rules.texts,
    houseRules: houseRules.texts,
    skills: selected.map(({ skill: { id, severity, body } }) => ({ id, severity, text: body })),
    memory: memory.texts,
    report: {
      phases,
      selectedSkills: selected.map(named),
      skippedSkills: skills.filter((choice) => !choice.selected).map(named),
      rules: [...rules.lines, ...houseRules.lines, ...memory.lines],
      houseRules: policy.houseRules.state,
    },
  };
}
