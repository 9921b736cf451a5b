import type { PolicyProblem } from "../artifact/plan.ts";
import { createRedactor } from "../redaction/redactor.ts";
import { digest } from "../text/digest.ts";
import { globMatcher } from "../text/glob.ts";
import { readDocument } from "./document.ts";
import { toHouseRules } from "./house-rules.ts";
import {
  CONFIG_FILES,
  HOUSE_RULES_FOLDER,
  isPart,
  isSharedSkill,
  PARTS,
  type Part,
  POLICY_FOLDERS,
} from "./locations.ts";
import { type MemoryEntry, mergeMemory } from "./memory.ts";
import { parseMemoryFile } from "./memory-file.ts";
import type { Policy } from "./policy.ts";
import { type ConfigTiers, resolveConfig } from "./resolve-config.ts";
import { RiskMapFile } from "./risk.ts";
import { toRules } from "./rules.ts";
import { toSkills } from "./skills.ts";
import { type SourceFile, unreadable } from "./source-file.ts";
import { readSources, ruleFolders, type SourceRequest } from "./sources.ts";
import { validate } from "./validate.ts";

export interface PolicyRequest extends SourceRequest, ConfigTiers {
  /** A deployment's memory of the repository, laid over the repository's own file. */
  storedMemory?: readonly MemoryEntry[] | undefined;
}

/** The first group that has any file. The others are named in a warning, so that no edit is lost on them. */
function preferred(groups: SourceFile[][], problems: PolicyProblem[]): SourceFile[] {
  const [used = [], ...shadowed] = groups.filter((group) => group.length > 0);
  for (const { path } of shadowed.flatMap((group) => group.slice(0, 1))) {
    problems.push({ level: "warning", file: path, message: `not read, since ${used[0]?.path} exists` });
  }
  return used;
}

/** Lost settings could pass a review that should fail, so they are errors. Lost prose is a warning. */
function readFaults(files: readonly SourceFile[]): PolicyProblem[] {
  return files.flatMap(({ path, fault }) => {
    if (!fault || path.startsWith(`${HOUSE_RULES_FOLDER}/`)) return [];
    const level = /\.(?:ya?ml|json)$|^\.(?:riffle|river)$/.test(path) ? "error" : "warning";
    return [{ level, file: path, message: `not read: ${fault}` }];
  });
}

/** Reads and checks all of a team's files. What is wrong with them is in `problems`, and the rest is used. */
export async function loadPolicy(request: PolicyRequest): Promise<Policy> {
  const sources = await readSources(request);
  const shadowed: PolicyProblem[] = [];
  const [configFile] = preferred(
    CONFIG_FILES.map((name) => sources.files.filter(({ path }) => path === name)),
    shadowed,
  );
  const { config, origins, problems } = resolveConfig(
    configFile && readDocument(configFile.path, configFile.text),
    request,
  );

  // The built-in deny list is not applied here: a rule file may well be called secrets.md.
  const isDenied = globMatcher(config.security.redact.denyFiles);
  const files = sources.files.map((file) =>
    /\.(?:md|markdown|txt)$/i.test(file.path) && (isDenied(file.path) || isDenied(file.target ?? file.path))
      ? unreadable(file.path, "security.redact.denyFiles denies it")
      : file,
  );
  const part = (name: Part) =>
    preferred(
      POLICY_FOLDERS.map((folder) => files.filter(({ path }) => isPart(path, folder, PARTS[name]))),
      shadowed,
    );

  const [riskFile] = part("riskMap");
  const risk = riskFile && validate(readDocument(riskFile.path, riskFile.text), RiskMapFile);
  const { problems: skillProblems, ...skills } = toSkills([
    ...part("skills"),
    ...files.filter(({ path }) => isSharedSkill(path)),
  ]);
  const folders = ruleFolders(request.changedPaths);
  const decided = {
    config,
    rules: toRules(part("rules"), files, folders),
    houseRules: toHouseRules(files, sources.hasHouseRulesFolder),
    riskMap: risk?.value ?? RiskMapFile.parse({}),
    ...skills,
  };
  problems.push(...(risk?.problems ?? []), ...skillProblems);
  const policyDigest = digest(decided, problems);

  const [memoryFile] = part("memory");
  const memory = memoryFile && parseMemoryFile(memoryFile.path, memoryFile.text);
  problems.push(...readFaults(files), ...shadowed, ...(memory?.problems ?? []));
  const { mask } = createRedactor();
  return {
    ...decided,
    origins,
    problems: problems.map((problem) => ({
      ...problem,
      key: problem.key && mask(problem.key),
      message: mask(problem.message),
    })),
    memory: mergeMemory(memory?.entries ?? [], request.storedMemory ?? []),
    linkedFiles: files.flatMap(({ path, target }) => (target && target !== path ? [target] : [])),
    digest: policyDigest,
  };
}
