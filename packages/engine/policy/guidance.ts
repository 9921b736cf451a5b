import type { Severity } from "../artifact/finding.ts";
import type { GuidanceReport } from "../artifact/plan.ts";
import type { Change } from "../change/change.ts";
import { countTokens } from "../text/tokens.ts";
import { type Fitted, fit } from "./fit.ts";
import { houseRulesPage } from "./house-rules.ts";
import { HOUSE_RULES_FOLDER } from "./locations.ts";
import type { HouseRules, Policy, Rule } from "./policy.ts";
import { rememberedFor } from "./remembered.ts";
import { type SkillChoice, type SkillOptions, selectSkills } from "./select-skills.ts";

export interface Guidance {
  rules: { name: string; text: string }[];
  houseRules: { name: string; text: string }[];
  skills: { id: string; severity?: Severity | undefined; text: string }[];
  memory: { id: string; text: string }[];
  report: GuidanceReport;
}

const TOKENS = { rules: 6000, skills: 6000, memory: 1000 };

type Line = GuidanceReport["rules"][number];

const isKept = ({ state }: Fitted<unknown>) => state !== "omitted";
const overBudget = (kind: keyof typeof TOKENS) => `over the ${TOKENS[kind]} tokens for ${kind}`;

function fitRules(all: readonly Rule[], paths: readonly string[]) {
  const applying = all
    .filter(({ folder }) => !folder || paths.some((path) => path.startsWith(`${folder}/`)))
    .map((rule) =>
      rule.folder ? { ...rule, text: `(For files in ${rule.folder}/ only.)\n${rule.text}` } : rule,
    );
  const fitted = fit(applying, { budget: TOKENS.rules, measure: countTokens, leastCut: 200 });
  const lines = fitted.map(({ item: { path, folder, truncated }, state }): Line => {
    if (state !== "used" || truncated)
      return {
        path,
        kind: "rule",
        state: state === "used" ? "truncated" : state,
        reason: overBudget("rules"),
      };
    return { path, kind: "rule", state, reason: `applies to ${folder ? `${folder}/` : "every file"}` };
  });
  return { texts: fitted.filter(isKept).map(({ item, text }) => ({ name: item.path, text })), lines };
}

function fitHouseRules(all: HouseRules) {
  const { files, omitted, skipped } = houseRulesPage(all);
  const pathOf = (name: string) => `${HOUSE_RULES_FOLDER}/${name}`;
  const line = (name: string, state: Line["state"], reason: string): Line => ({
    path: pathOf(name),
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
  return { texts: files.map(({ name, text }) => ({ name: pathOf(name), text })), lines };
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
function fitSkills(choices: readonly SkillChoice[]): SkillChoice[] {
  const bodies = choices.map((choice) => ({ choice, text: choice.selected ? choice.skill.body : "" }));
  return fit(bodies, { budget: TOKENS.skills, measure: countTokens }).map(({ item: { choice }, state }) =>
    state === "used" ? choice : { ...choice, selected: false, reason: overBudget("skills") },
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
  const rules = fitRules(policy.rules, paths);
  const houseRules = fitHouseRules(policy.houseRules);
  const memory = fitMemory(rememberedFor(policy, paths, options.now ?? new Date()));
  const { phases, choices } = selectSkills(policy, change, files, options);
  const skills = fitSkills(choices);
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
