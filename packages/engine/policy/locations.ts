import { fileNameOf, folderOf } from "../text/paths.ts";
import { OWN_RULES, ownerOf, READERS } from "./rules/readers.ts";

export const CONFIG_EXTENSIONS = ["yaml", "yml", "json"];

const configFiles = (stem: string) => CONFIG_EXTENSIONS.map((extension) => `${stem}.${extension}`);

export const FOLDER_CONFIG_FILES = configFiles(".riffle");
/** Ours first, then River Review's. */
export const CONFIG_FILES = [...FOLDER_CONFIG_FILES, ...configFiles(".river-review")];
export const POLICY_FOLDERS = [".riffle", ".river"];

export const HOUSE_RULES_FOLDER = ".reviewer";
export const SHARED_SKILLS_FOLDER = "skills";

/** Stands before the name of whatever comes from the central policy. */
export const CENTRAL = "central:";

/** Paths inside a policy folder. */
export const PARTS = {
  rules: OWN_RULES,
  riskMap: /^risk-map\.ya?ml$/,
  skills: /^skills\/(?:registry\.ya?ml|(?:(?!fixtures\/)[^/]+\/)+SKILL\.md)$/,
  memory: /^memory\/index\.json$/,
};
export type Part = keyof typeof PARTS;

export function isPart(path: string, folder: string, pattern: RegExp): boolean {
  return path.startsWith(`${folder}/`) && pattern.test(path.slice(folder.length + 1));
}

/** Not `riffle.json`, which is as likely a saved review. */
export function isMisnamedConfig(path: string): boolean {
  return /^\.?riffle\.ya?ml$/i.test(path) && !CONFIG_FILES.includes(path);
}

export function isSharedSkill(path: string): boolean {
  return (
    /^skills\/(?:registry\.|(?:core|upstream|midstream|downstream)\/)/.test(path) && PARTS.skills.test(path)
  );
}

/** With `folders`, a folder's own file counts only if it is one of theirs. */
export function isPolicyFile(path: string, folders?: ReadonlySet<string>): boolean {
  const counts = (owner: string | undefined) => owner !== undefined && (folders?.has(owner) ?? true);
  return (
    CONFIG_FILES.includes(path) ||
    (FOLDER_CONFIG_FILES.includes(fileNameOf(path)) && counts(folderOf(path))) ||
    READERS.some((reader) => counts(ownerOf(reader, path))) ||
    path.startsWith(`${HOUSE_RULES_FOLDER}/`) ||
    isSharedSkill(path) ||
    POLICY_FOLDERS.some((folder) => Object.values(PARTS).some((pattern) => isPart(path, folder, pattern)))
  );
}
