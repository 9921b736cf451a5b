import type { PolicyProblem } from "../artifact/plan.ts";
import { errorsIn } from "../artifact/rules.ts";
import { createRedactor } from "../redaction/redactor.ts";
import { digest } from "../text/digest.ts";
import { globMatcher } from "../text/glob.ts";
import { type CentralParts, type CentralPolicy, centralParts } from "./central.ts";
import type { Config } from "./config.ts";
import { readDocument } from "./document.ts";
import { type FilesRequest, openFiles } from "./files.ts";
import { resolveFolders } from "./folders.ts";
import { joinHouseRules, toHouseRules } from "./house-rules.ts";
import { CENTRAL, CONFIG_FILES } from "./locations.ts";
import { isGateLocked } from "./locks.ts";
import { type MemoryEntry, mergeMemory } from "./memory.ts";
import { parseMemoryFile } from "./memory-file.ts";
import { configFileOf, partsOf } from "./parts.ts";
import type { Policy } from "./policy.ts";
import { type ConfigTiers, type Layer, readLayer, resolveConfig } from "./resolve-config.ts";
import { readRiskMap } from "./risk.ts";
import { loadRules, withoutRepeats } from "./rules/load.ts";
import { toSkills } from "./skills.ts";
import { type SourceFile, unreadable } from "./source-file.ts";
import { findSources, foldersOf, ruleFolders } from "./sources.ts";

export interface PolicyRequest extends FilesRequest, ConfigTiers {
  /** The folders above them are searched for settings and rules. */
  changedPaths: readonly string[];
  central?: CentralPolicy | undefined;
  /** A deployment's memory of the repository, laid over the repository's own file. */
  storedMemory?: readonly MemoryEntry[] | undefined;
}

const THE_CENTRAL_POLICY = "the central policy";

/** A change to the policy repository itself meets each central file twice. */
function isCentral(file: SourceFile | undefined, { central }: PolicyRequest): boolean {
  return central?.files?.some(({ path, text }) => path === file?.path && text === file.text) ?? false;
}

const layerOf = ({ path, text }: SourceFile) => ({ ...readLayer(readDocument(path, text)), file: path });

/** Only the root's configuration file can deny. To pass over another's list would send its files to a model. */
function misplacedDenyLists(layers: readonly (Layer & { file: string })[], root: Config): PolicyProblem[] {
  const { denyFiles } = root.security.redact;
  return layers
    .filter(
      ({ config, losesSecurity }) =>
        losesSecurity || config.security.redact.denyFiles.some((glob) => !denyFiles.includes(glob)),
    )
    .map(({ file }) => ({
      level: "error",
      file,
      key: "security.redact.denyFiles",
      message: "has no effect in this file: move it to the configuration file at the repository's root",
    }));
}

function readSettings(
  sources: readonly SourceFile[],
  folders: readonly string[],
  central: CentralParts | undefined,
  request: PolicyRequest,
) {
  const files = new Map(sources.map((file) => [file.path, file]));
  const shadowed: PolicyProblem[] = [];
  const layers = ["", ...folders].flatMap((folder) => {
    const file = configFileOf(files, folder, shadowed);
    if (!file || isCentral(file, request)) return [];
    return [{ ...layerOf(file), folder }];
  });
  const locks = central?.settings?.locks ?? {};
  const root = resolveConfig(
    layers.find(({ folder }) => !folder),
    central?.settings,
    request,
  );
  const below = resolveFolders(
    layers.filter(({ folder }) => folder),
    root.config,
    locks,
  );
  const misplaced = misplacedDenyLists(
    [
      ...layers.filter(({ folder }) => folder),
      ...shadowed.flatMap(({ file }) => files.get(file) ?? []).map(layerOf),
    ],
    root.config,
  );
  return {
    ...root,
    ...below,
    locks,
    denyListUnknown: root.denyListUnknown || misplaced.length > 0,
    overridden: [...root.overridden, ...below.overridden],
    problems: [...root.problems, ...below.problems, ...shadowed, ...misplaced],
  };
}

/** A deny list holds under any lock, since it keeps files from the model. It cannot also carry them past the gate. */
function deniedPastGate(
  config: Config,
  inherited: Config,
  paths: readonly string[],
  file: string,
): PolicyProblem[] {
  const deniedBy = ({ security }: Config) =>
    createRedactor({ denyFiles: security.redact.denyFiles }).isDenied;
  const isDenied = deniedBy(config);
  const wasDenied = deniedBy(inherited);
  return paths
    .filter((path) => isDenied(path) && !wasDenied(path))
    .slice(0, 1)
    .map((path) => ({
      level: "error",
      file,
      key: "security.redact.denyFiles",
      message: `keeps ${path} from review, and the central policy locks the gate. Deny it there, or have a maintainer override`,
    }));
}

function centralFault({ files, fault, subject }: CentralPolicy): PolicyProblem[] {
  if (!fault) return [];
  const cause = subject.isPublic ? "" : `: ${fault}`;
  return files
    ? [
        {
          level: "warning",
          file: THE_CENTRAL_POLICY,
          message: `cannot be read, so its last good copy is used${cause}`,
        },
      ]
    : [{ level: "error", file: THE_CENTRAL_POLICY, message: `cannot be read, so no gate passes${cause}` }];
}

/** A problem quotes its file, which the readers of a public repository may not see. */
function withoutCentralDetails(problems: readonly PolicyProblem[]): PolicyProblem[] {
  const own = problems.filter(({ file }) => !file.startsWith(CENTRAL));
  if (errorsIn(problems).length === errorsIn(own).length) return own;
  return [
    { level: "error", file: THE_CENTRAL_POLICY, message: "has an error, which `riffle config` shows" },
    ...own,
  ];
}

/** Whether a whole configuration file, the repository's or the central one, could not be read. */
function lacksConfigFile(own: readonly SourceFile[], central: CentralPolicy | undefined): boolean {
  if (central && !central.files) return true;
  return [...own, ...(central?.files ?? [])].some(({ path, fault }) => fault && CONFIG_FILES.includes(path));
}

/** Reads and checks all of a team's files. What is wrong with them is in `problems`, and the rest is used. */
export async function loadPolicy(request: PolicyRequest): Promise<Policy> {
  const files = await openFiles(request);
  const folders = foldersOf(request.changedPaths);
  const sources = await findSources(files, folders);
  const central =
    request.central?.files && (await centralParts(request.central.files, request.central.subject));
  const { config, inherited, origins, locks, overridden, ...settings } = readSettings(
    sources.files,
    folders,
    central,
    request,
  );
  const gateLocked = isGateLocked(locks, inherited);

  // The built-in deny list is not applied here: a rule file may well be called secrets.md.
  const isDenied = globMatcher(config.security.redact.denyFiles);
  const allowed = sources.files.map((file) =>
    /\.(?:mdc?|markdown|txt)$/i.test(file.path) && (isDenied(file.path) || isDenied(file.target ?? file.path))
      ? unreadable(file.path, "security.redact.denyFiles denies it")
      : file,
  );
  const parts = partsOf(allowed);
  const { readOtherReviewers } = config.review;
  const rules = await loadRules({
    sources: parts.rules,
    files,
    folders: ruleFolders(folders),
    readOtherReviewers,
    isDenied,
  });
  await files.save();

  const ownRiskMap = isCentral(parts.riskMap, request) ? undefined : parts.riskMap;
  const risk = readRiskMap(ownRiskMap, central?.riskMap, gateLocked);
  const { problems: skillProblems, ...skills } = toSkills(parts.skills, central);
  const problems = [...(central?.problems ?? []), ...settings.problems, ...risk.problems, ...skillProblems];
  const centralErrors = errorsIn(problems).some(({ file }) => file.startsWith(CENTRAL));
  if (gateLocked) {
    // The last of origins such as `central:.riffle.yaml:3, .riffle.yaml:7`, without its line.
    const file = origins["security.redact.denyFiles"]?.replace(/^.*, |:\d+$/g, "") ?? "";
    problems.push(...deniedPastGate(config, inherited, request.changedPaths, file));
  }
  const decided = {
    config,
    folders: settings.folders,
    gateLocked,
    gateUnknown: request.central !== undefined && (!central || centralErrors),
    related: central?.settings?.related ?? [],
    rules: withoutRepeats([...(central?.rules ?? []), ...settings.rules, ...rules.rules]),
    houseRules: joinHouseRules(central?.houseRules, toHouseRules(allowed, sources.hasHouseRulesFolder)),
    riskMap: risk.riskMap,
    ...skills,
  };
  const policyDigest = digest(decided, problems);

  const memory = parts.memory && parseMemoryFile(parts.memory.path, parts.memory.text);
  const own = mergeMemory(memory?.entries ?? [], request.storedMemory ?? []);
  problems.unshift(...(request.central ? centralFault(request.central) : []));
  problems.push(...parts.problems, ...rules.problems, ...(memory?.problems ?? []));
  const { mask } = createRedactor();
  return {
    ...decided,
    denyListUnknown: settings.denyListUnknown || lacksConfigFile(sources.files, request.central),
    origins,
    locks,
    overridden: [...overridden, ...risk.overridden],
    problems: (request.central?.subject.isPublic ? withoutCentralDetails(problems) : problems).map(
      (problem) => ({
        ...problem,
        key: problem.key && mask(problem.key),
        message: mask(problem.message),
      }),
    ),
    memory: [...(central?.memory ?? []), ...own.filter(({ id }) => !id.startsWith(CENTRAL))],
    linkedFiles: [
      ...allowed.flatMap(({ path, target }) => (target && target !== path ? [target] : [])),
      ...rules.imported.map(({ path, target = path }) => target),
    ],
    digest: policyDigest,
  };
}
