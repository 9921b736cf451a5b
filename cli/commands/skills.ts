import { dirname } from "node:path";
import type { PolicyProblem } from "@riffle/engine/artifact/plan";
import { PermanentError } from "@riffle/engine/errors";
import { PHASES, type Policy } from "@riffle/engine/policy/policy";
import { SKILL_CATEGORIES, SkillId } from "@riffle/engine/policy/skill-file";
import { type Command, Option } from "commander";
import { createFile, isPresent } from "../local/files.ts";
import { PATH, textOrJson } from "../options.ts";
import { sayJson } from "../output/print.ts";
import { printableLine } from "../output/printable.ts";
import { folderPolicy, policyRoot, reportProblems } from "../policy/folder-policy.ts";
import { skillTemplate } from "../policy/templates.ts";

export function define(command: Command): void {
  command
    .command("list", { isDefault: true })
    .description("show the built-in skills and the team's")
    .argument(...PATH)
    .addOption(new Option("--phase <phase>", "only this phase's").choices(PHASES))
    .addOption(textOrJson())
    .action(list);
  command
    .command("validate")
    .description("check the team's skills and their sets")
    .argument(...PATH)
    .action(validate);
  command
    .command("new")
    .description("write a skill and its two fixtures, to edit")
    .argument("<id>", "such as dropped-errors")
    .argument(...PATH)
    .addOption(
      new Option("--phase <phase>", "when it applies").choices(SKILL_CATEGORIES).default("midstream"),
    )
    .action(create);
}

const aboutSkills = ({ problems }: Policy) =>
  problems.filter(({ file }) => /(?:^|\/)skills(?:\/|$)/.test(file));

async function list(path: string, options: { phase?: string; output: string }) {
  const policy = await folderPolicy(path);
  const skills = policy.skills.filter(({ phases }) =>
    phases.some((phase) => phase === (options.phase ?? phase)),
  );
  reportProblems(aboutSkills(policy));
  if (options.output === "json") return sayJson({ skills, sets: policy.skillSets });
  for (const { id, phases, builtIn, path: file, description } of skills) {
    const phase = phases.length === PHASES.length ? "core" : phases.join(", ");
    console.log(`${id.padEnd(28)} ${phase.padEnd(11)} ${builtIn ? "built in" : printableLine(file)}`);
    console.log(`  ${printableLine(description)}`);
  }
  console.log(printableLine(`Sets for --skill-set: ${Object.keys(policy.skillSets).join(", ")}`));
}

async function validate(path: string) {
  const [policy, root] = await Promise.all([folderPolicy(path), policyRoot(path)]);
  const own = policy.skills.filter(({ builtIn }) => !builtIn);
  const warning = (file: string, message: string): PolicyProblem => ({ level: "warning", file, message });
  const untested = own.filter((skill) => !isPresent(root, `${dirname(skill.path)}/fixtures`));
  const dangling = Object.entries(policy.skillSets).flatMap(([key, ids]) =>
    ids
      .filter((id) => !policy.skills.some((skill) => skill.id === id))
      .map((id) => ({ ...warning("registry.yaml", `no skill has the id ${id}`), key })),
  );
  reportProblems([
    ...aboutSkills(policy),
    ...untested.map((skill) =>
      warning(skill.path, "has no fixtures/ with a should-detect and a should-not-detect case"),
    ),
    ...dangling,
  ]);
  console.log(`Valid skills: ${own.length} of the team's, ${policy.skills.length - own.length} built in.`);
}

async function create(name: string, path: string, { phase }: { phase: string }) {
  const id = SkillId.safeParse(name).data;
  if (!id) throw new PermanentError("a skill's id holds only letters, digits, dots and dashes");
  const [policy, root] = await Promise.all([folderPolicy(path), policyRoot(path)]);
  // A first skill in our folder would hide those in River Review's.
  const home = isPresent(root, ".river/skills") && !isPresent(root, ".riffle/skills") ? ".river" : ".riffle";
  const folder = `${home}/skills/${id}`;
  const twin = policy.skills.find((skill) => skill.id === id && !skill.builtIn);
  if (twin || isPresent(root, folder)) throw new PermanentError(`${twin?.path ?? folder} exists already`);
  for (const [file, text] of Object.entries(skillTemplate(id, phase)))
    createFile(root, `${folder}/${file}`, text);
  console.log("Replace the example in them, then run `riffle skills validate`.");
}
