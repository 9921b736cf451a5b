import type { PolicyProblem } from "../artifact/plan.ts";
import { joinPath } from "../text/paths.ts";
import {
  CONFIG_FILES,
  HOUSE_RULES_FOLDER,
  isMisnamedConfig,
  isPart,
  isSharedSkill,
  PARTS,
  type Part,
  POLICY_FOLDERS,
} from "./locations.ts";
import { ownerOf, READERS } from "./rules/readers.ts";
import type { SourceFile } from "./source-file.ts";

/** The first group that has any file. The others are named in a warning, so that no edit is lost on them. */
function preferred(groups: SourceFile[][], problems: PolicyProblem[]): SourceFile[] {
  const [used = [], ...shadowed] = groups.filter((group) => group.length > 0);
  for (const { path } of shadowed.flatMap((group) => group.slice(0, 1))) {
    problems.push({ level: "warning", file: path, message: `not read, since ${used[0]?.path} exists` });
  }
  return used;
}

export function configFileOf(
  files: ReadonlyMap<string, SourceFile>,
  folder: string,
  problems: PolicyProblem[],
): SourceFile | undefined {
  const groups = CONFIG_FILES.map((name) => [files.get(joinPath(folder, name)) ?? []].flat());
  return preferred(groups, problems)[0];
}

/** Lost settings could pass a review that should fail, so they are errors. Lost prose is a warning. */
function readFaults(files: readonly SourceFile[]): PolicyProblem[] {
  return files.flatMap(({ path, fault }) => {
    if (!fault || path.startsWith(`${HOUSE_RULES_FOLDER}/`)) return [];
    // A misnamed file may be another tool's.
    const level =
      /\.(?:ya?ml|json)$|^\.(?:riffle|river)$/.test(path) && !isMisnamedConfig(path) ? "error" : "warning";
    return [{ level, file: path, message: `not read: ${fault}` }];
  });
}

/** Sorts a repository's files into the parts of a policy. Each part is River Review's where ours is absent. */
export function partsOf(files: readonly SourceFile[]) {
  const ruleFiles = new Set(
    files.filter(({ path }) => READERS.some((reader) => ownerOf(reader, path) !== undefined)),
  );
  const problems = readFaults(files.filter((file) => !ruleFiles.has(file)));
  const groups = (name: Part) =>
    POLICY_FOLDERS.map((folder) => files.filter(({ path }) => isPart(path, folder, PARTS[name])));
  const part = (name: Part) => preferred(groups(name), problems);
  const usedRules = part("rules");
  for (const file of groups("rules").flat()) if (!usedRules.includes(file)) ruleFiles.delete(file);
  return {
    rules: [...ruleFiles],
    riskMap: part("riskMap")[0],
    skills: [...part("skills"), ...files.filter(({ path }) => isSharedSkill(path))],
    memory: part("memory")[0],
    problems,
  };
}
