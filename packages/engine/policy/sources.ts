import { fileNameOf, folderOf, foldersAbove, joinPath } from "../text/paths.ts";
import type { PolicyFiles } from "./files.ts";
import { chooseHouseRules } from "./house-rules.ts";
import {
  CONFIG_FILES,
  FOLDER_CONFIG_FILES,
  HOUSE_RULES_FOLDER,
  isMisnamedConfig,
  isPolicyFile,
  POLICY_FOLDERS,
  SHARED_SKILLS_FOLDER,
} from "./locations.ts";
import { READERS } from "./rules/readers.ts";
import { type Entry, type SourceFile, unreadable } from "./source-file.ts";

export interface Sources {
  /** By path. */
  files: SourceFile[];
  hasHouseRulesFolder: boolean;
}

const MAX_RULE_FOLDERS = 300;
const MAX_LISTED_FOLDERS = 10;
const MAX_FILES = 300;

const TOP_DIRECTORIES = [
  ...new Set([
    ...POLICY_FOLDERS,
    HOUSE_RULES_FOLDER,
    SHARED_SKILLS_FOLDER,
    ...READERS.filter(({ files }) => files).map(({ place }) => place),
  ]),
];
const SINGLE_FILES = READERS.filter(({ files }) => !files);
const FOLDER_RULE_FILES = [
  ".riffle/rules.md",
  ...SINGLE_FILES.filter(({ nested }) => nested).map(({ place }) => place),
];

const depthOf = (path: string) => path.split("/").length;
const within = (folder: string, names: readonly string[]) => names.map((name) => joinPath(folder, name));

/** The folders above the paths, without the root. Shallowest first, since their rules reach the most files. */
export function foldersOf(paths: readonly string[]): string[] {
  const folders = new Set(paths.flatMap((path) => foldersAbove(path).slice(0, -1)));
  return [...folders].sort().sort((a, b) => depthOf(a) - depthOf(b));
}

export const ruleFolders = (folders: readonly string[]) => folders.slice(0, MAX_RULE_FOLDERS);

function isFolderLink({ path, kind }: Entry): boolean {
  const names = /^(?:\.reviewer|\.(?:riffle|river)(?:\/(?:rules\.d|skills|memory))?)$/;
  return (kind === "symlink" || kind === "submodule") && names.test(path);
}

function isMisnamedSkill(path: string): boolean {
  const proper = path.replace(/\/skill\.md$/i, "/SKILL.md");
  return proper !== path && isPolicyFile(proper) && !isPolicyFile(path);
}

/**
 * Listing a directory is a request of its own on GitLab, where guessing a file's name is not. So other tools'
 * directories are looked for only where packages lie.
 */
function packageDirectories(folders: readonly string[], top: readonly Entry[]): string[] {
  const usesCodeRabbit = top.some(({ path }) => path.startsWith(".coderabbit"));
  const places = [".cursor/rules", ...(usesCodeRabbit ? [".coderabbit/instructions"] : [])];
  const packages = folders.filter((folder) => depthOf(folder) <= 2);
  const known = new Set(folders);
  return packages.flatMap((folder, at) =>
    within(folder, places).filter((directory) => at < MAX_LISTED_FOLDERS || known.has(directory)),
  );
}

function teamDirectories(found: readonly SourceFile[]): string[] {
  const owners = found.flatMap(({ path }) => {
    if (FOLDER_CONFIG_FILES.includes(fileNameOf(path))) return [folderOf(path)];
    return path.endsWith("/.riffle/rules.md") ? [folderOf(folderOf(path))] : [];
  });
  return [...new Set(owners)].filter(Boolean).map((folder) => `${folder}/.riffle/rules.d`);
}

/** The policy files at the top of a repository, and those of `folders`. */
export async function findSources(files: PolicyFiles, folders: readonly string[]): Promise<Sources> {
  const top = await files.list("", "children");
  const topFolders = new Set(top.filter(({ kind }) => kind === "folder").map(({ path }) => path));
  const mayExist = (path: string) => topFolders.has(path.split("/")[0] ?? "");
  const listAll = async (directories: string[]) =>
    (await Promise.all(directories.filter(mayExist).map((name) => files.list(name, "all")))).flat();

  const inner = await listAll([...TOP_DIRECTORIES, ...packageDirectories(folders, top)]);
  const entries = [...top, ...inner].filter(({ kind }) => kind !== "folder");
  const paths = entries.map(({ path }) => path).sort();
  const houseRules = chooseHouseRules(paths);
  // Our own files come before other tools', which must not use up the limit.
  const rank = (path: string) => (CONFIG_FILES.includes(path) ? 0 : /^(?:\.ri|skills)/.test(path) ? 1 : 2);
  const searched = new Set(["", ...folders]);
  const listed = paths
    .filter((path) => !path.startsWith(`${HOUSE_RULES_FOLDER}/`) && isPolicyFile(path, searched))
    .sort((a, b) => rank(a) - rank(b));
  const guesses = [
    ...SINGLE_FILES.map(({ place }) => place),
    // Settings are looked for in every folder: a change must not escape a folder's gate by being large.
    ...folders.flatMap((folder) => within(folder, FOLDER_CONFIG_FILES)),
    ...ruleFolders(folders).flatMap((folder) => within(folder, FOLDER_RULE_FILES)),
  ];
  const found = await files.read([
    ...listed.slice(0, MAX_FILES),
    ...houseRules.wanted,
    ...guesses.filter(mayExist),
  ]);
  const more = (await listAll(teamDirectories(found))).map(({ path }) => path);
  const teamRules = more.filter((path) => isPolicyFile(path, searched));
  const all = [
    ...[...listed.slice(MAX_FILES), ...teamRules.slice(MAX_FILES)].map((path) =>
      unreadable(path, `only ${MAX_FILES} policy files are read`),
    ),
    ...found,
    ...(await files.read(teamRules.slice(0, MAX_FILES))),
    ...houseRules.skipped,
    ...(paths.some((path) => CONFIG_FILES.includes(path)) ? [] : paths)
      .filter(isMisnamedConfig)
      .map((path) => unreadable(path, "rename it to .riffle.yaml")),
    ...paths.filter(isMisnamedSkill).map((path) => unreadable(path, "rename it to SKILL.md, in capitals")),
    ...entries
      .filter(isFolderLink)
      .map(({ path }) => unreadable(path, "a link or submodule is not followed as a folder")),
  ];
  return {
    files: [...new Map(all.map((file) => [file.path, file])).values()].sort((a, b) =>
      a.path < b.path ? -1 : 1,
    ),
    hasHouseRulesFolder: topFolders.has(HOUSE_RULES_FOLDER),
  };
}
