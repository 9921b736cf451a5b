import type { PolicyProblem } from "../artifact/plan.ts";
import { PermanentError } from "../errors.ts";
import { Audience, mayGuide, names, type Subject } from "./central-config.ts";
import { documentOf, readDocument, readFrontMatter } from "./document.ts";
import { type FilesRequest, openFiles, type PolicyFiles } from "./files.ts";
import { toHouseRules } from "./house-rules.ts";
import { CENTRAL, HOUSE_RULES_FOLDER, isMisnamedConfig } from "./locations.ts";
import { parseMemoryFile } from "./memory-file.ts";
import { configFileOf, partsOf } from "./parts.ts";
import type { Policy, RiskMap } from "./policy.ts";
import { type CentralSettings, readCentralSettings } from "./resolve-config.ts";
import { CentralRiskMapFile } from "./risk.ts";
import { loadRules } from "./rules/load.ts";
import { toCatalog } from "./skills.ts";
import type { SourceFile } from "./source-file.ts";
import { findSources } from "./sources.ts";
import { validate } from "./validate.ts";

/** The central policy as one review gets it. */
export interface CentralPolicy {
  /** Absent when it cannot be read and no copy is kept. */
  files: readonly SourceFile[] | undefined;
  /** Why `files` is absent, or is an earlier copy. */
  fault?: string | undefined;
  subject: Subject;
}

export interface CentralParts
  extends Pick<Policy, "rules" | "houseRules" | "skills" | "skillSets" | "memory" | "problems"> {
  settings: CentralSettings | undefined;
  riskMap: RiskMap | undefined;
}

/** Its `AGENTS.md` and other tools' files are about the policy repository itself. */
const isShared = ({ path }: SourceFile) =>
  /^(?:\.(?:riffle|river|reviewer)\b|skills\/|REVIEW\.md$)/.test(path) || isMisnamedConfig(path);

/** Such a file marks its parts one by one, so no rule may import it whole. */
const isData = ({ path }: SourceFile) =>
  /^(?:\.(?:riffle|river)|skills\/).*\.(?:ya?ml|json)$|^\.(?:riffle|river)$/.test(path);

const sharedRules = (sources: readonly SourceFile[], files: PolicyFiles) =>
  loadRules({ sources, files, folders: [], readOtherReviewers: false, isDenied: () => false });

/** All of a central policy, with what its rules import: enough to serve when the repository is out of reach. */
export async function readCentralFiles(request: FilesRequest): Promise<SourceFile[]> {
  const files = await openFiles(request);
  if ((await files.list("", "children")).length === 0) throw new PermanentError("it holds no file");
  const sources = (await findSources(files, [])).files.filter(isShared);
  const { imported } = await sharedRules(sources, files);
  await files.save();
  return [...new Set([...sources, ...imported])];
}

/** The prose that is meant for the subject. A file whose audience cannot be told is an error, and is for no one. */
function proseFor(files: readonly SourceFile[], subject: Subject | undefined, problems: PolicyProblem[]) {
  return files.flatMap((file) => {
    if (isData(file)) return [file];
    const { head, body } = readFrontMatter(file.path, file.text);
    const audience = validate(head, Audience);
    problems.push(...audience.problems);
    if (!audience.value || audience.problems.length > 0 || !mayGuide(audience.value, subject)) return [];
    return [file.path.startsWith(`${HOUSE_RULES_FOLDER}/`) ? { ...file, text: body } : file];
  });
}

function riskMapFor(file: SourceFile, subject: Subject | undefined, problems: PolicyProblem[]) {
  const { value, problems: faults } = validate(readDocument(file.path, file.text), CentralRiskMapFile);
  problems.push(...faults);
  const rules = value?.rules
    .filter((rule) => names(rule, subject))
    .map(({ repositories: _, public: isMarked, ...rule }) =>
      subject?.isPublic && !isMarked ? { ...rule, reason: "the central policy's risk map" } : rule,
    );
  return value && rules && { rules, defaults: value.defaults };
}

function memoryFor(file: SourceFile, subject: Subject | undefined, problems: PolicyProblem[]) {
  const { entries, problems: faults } = parseMemoryFile(file.path, file.text);
  problems.push(...faults);
  return entries.flatMap((entry) => {
    const audience = validate(documentOf(file.path, entry.metadata), Audience);
    problems.push(...audience.problems);
    const isMeant = audience.value && audience.problems.length === 0 && mayGuide(audience.value, subject);
    return isMeant ? [{ ...entry, id: CENTRAL + entry.id }] : [];
  });
}

/** The parts that hold for the subject, named so that none is taken for a file of the repository. */
export async function centralParts(all: readonly SourceFile[], subject?: Subject): Promise<CentralParts> {
  const problems: PolicyProblem[] = [];
  const files = new Map(proseFor(all, subject, problems).map((file) => [file.path, file]));
  const sources = [...files.values()].filter(isShared);
  const configFile = configFileOf(files, "", problems);
  const parts = partsOf(sources);
  const rules = await sharedRules(parts.rules, {
    list: async () => [],
    read: async (paths) => paths.flatMap((path) => files.get(path) ?? []).filter((file) => !isData(file)),
  });
  const catalog = toCatalog(parts.skills);
  const houseRules = toHouseRules(sources, false);
  const riskMap = parts.riskMap && riskMapFor(parts.riskMap, subject, problems);
  const memory = parts.memory ? memoryFor(parts.memory, subject, problems) : [];
  // An import that is not meant for this repository is no fault of the rule that names it.
  const withheld = all.length > files.size;
  const ruleProblems = rules.problems.filter(({ message }) => !withheld || !message.includes("no such file"));
  problems.push(...parts.problems, ...ruleProblems, ...catalog.problems);
  const marked = <Named extends { name: string }>(one: Named) => ({ ...one, name: CENTRAL + one.name });
  return {
    settings:
      configFile && readCentralSettings(readDocument(CENTRAL + configFile.path, configFile.text), subject),
    rules: rules.rules.map((rule) => ({ ...rule, path: CENTRAL + rule.path, standing: "own" })),
    houseRules: {
      ...houseRules,
      files: houseRules.files.map(marked),
      skipped: houseRules.skipped.map(marked),
    },
    skills: catalog.skills.map((skill) => ({ ...skill, path: CENTRAL + skill.path })),
    skillSets: catalog.skillSets,
    riskMap,
    memory,
    problems: problems.map((problem) => ({ ...problem, file: CENTRAL + problem.file })),
  };
}

/** Every problem in a central policy, whichever repository it would concern. */
export async function centralProblems(files: readonly SourceFile[]): Promise<PolicyProblem[]> {
  const { settings, problems } = await centralParts(files);
  return [...(settings?.layers.flatMap((layer) => layer.problems) ?? []), ...problems];
}
