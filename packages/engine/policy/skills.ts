import { readdirSync, readFileSync } from "node:fs";
import * as z from "zod";
import { assetPath } from "../asset-path.ts";
import { digest } from "../text/digest.ts";
import { readDocument } from "./document.ts";
import { namesOf, Text } from "./fields.ts";
import { CENTRAL } from "./locations.ts";
import type { Policy, Skill } from "./policy.ts";
import { parseSkill } from "./skill-file.ts";
import type { SourceFile } from "./source-file.ts";
import { isRecord, validate } from "./validate.ts";

type Catalog = Pick<Policy, "skills" | "skillSets" | "problems">;

const Members = z.preprocess((set) => (isRecord(set) && "skills" in set ? set.skills : set), namesOf(Text));
const Sets = z.record(z.string(), Members).default({});

/** `recommendations` and `packs` are River Review's words for sets. */
const Registry = z.object({
  sets: Sets,
  recommendations: Sets,
  packs: z.array(z.object({ id: Text, skills: namesOf(Text) })).default([]),
});

export function toCatalog(files: readonly SourceFile[]): Catalog {
  const catalog: Catalog = { skills: [], skillSets: {}, problems: [] };
  for (const { path, text } of files) {
    if (!path.endsWith("SKILL.md")) {
      const { value, problems } = validate(readDocument(path, text), Registry);
      const packs = Object.fromEntries(value?.packs.map(({ id, skills }) => [id, skills]) ?? []);
      catalog.skillSets = { ...packs, ...value?.recommendations, ...value?.sets, ...catalog.skillSets };
      catalog.problems.push(...problems);
      continue;
    }
    const { skill, problems } = parseSkill(path, text);
    catalog.problems.push(...problems);
    const twin = catalog.skills.find(({ id }) => id === skill?.id);
    if (twin)
      catalog.problems.push({
        level: "error",
        file: path,
        key: "id",
        message: `${twin.path} has the same id`,
      });
    else if (skill) catalog.skills.push(skill);
  }
  return catalog;
}

let builtIn: Catalog | undefined;

function builtInCatalog(): Catalog {
  builtIn ??= toCatalog(
    readdirSync(assetPath("skills"), { withFileTypes: true })
      .map((entry) => (entry.isDirectory() ? `${entry.name}/SKILL.md` : entry.name))
      .filter((path) => !path.startsWith("."))
      .map((path) => ({ path, text: readFileSync(assetPath(`skills/${path}`), "utf8") })),
  );
  return builtIn;
}

/** By id. A team's skill replaces ours of the same id, but never the central policy's: both of those apply. */
export function toSkills(teamFiles: readonly SourceFile[], central?: Omit<Catalog, "problems">): Catalog {
  const [ours, team] = [builtInCatalog(), toCatalog(teamFiles)];
  const shared = (central?.skills ?? []).map((skill) => {
    const twin = team.skills.find(({ id }) => id === skill.id);
    const isCopy = twin && digest({ ...twin, path: "" }) === digest({ ...skill, path: "" });
    return twin && !isCopy ? { ...skill, id: CENTRAL + skill.id } : skill;
  });
  const all: Skill[] = [
    ...ours.skills.map((skill) => ({ ...skill, builtIn: true })),
    ...shared,
    ...team.skills,
  ];
  return {
    skills: [...new Map(all.map((skill) => [skill.id, skill])).values()].sort((a, b) =>
      a.id < b.id ? -1 : 1,
    ),
    skillSets: { ...ours.skillSets, ...central?.skillSets, ...team.skillSets },
    problems: [...ours.problems, ...team.problems],
  };
}
