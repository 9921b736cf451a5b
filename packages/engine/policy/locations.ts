export const CONFIG_EXTENSIONS = ["yaml", "yml", "json"];

/** Ours first, then River Review's. */
export const CONFIG_FILES = [".riffle", ".river-review"].flatMap((stem) =>
  CONFIG_EXTENSIONS.map((extension) => `${stem}.${extension}`),
);
export const POLICY_FOLDERS = [".riffle", ".river"];

export const HOUSE_RULES_FOLDER = ".reviewer";
export const SHARED_SKILLS_FOLDER = "skills";
export const COPILOT_RULES = ".github/copilot-instructions.md";

/** Each holds for its own folder and below. */
export const FOLDER_RULES = ["REVIEW.md", "AGENTS.md", "CLAUDE.md"];

/** Paths inside a policy folder. */
export const PARTS = {
  rules: /^rules\.md$|^rules\.d\/[^/]+\.md$/i,
  riskMap: /^risk-map\.ya?ml$/,
  skills: /^skills\/(?:registry\.ya?ml|(?:(?!fixtures\/)[^/]+\/)+SKILL\.md)$/,
  memory: /^memory\/index\.json$/,
};
export type Part = keyof typeof PARTS;

export function isPart(path: string, folder: string, pattern: RegExp): boolean {
  return path.startsWith(`${folder}/`) && pattern.test(path.slice(folder.length + 1));
}

export function isSharedSkill(path: string): boolean {
  return (
    /^skills\/(?:registry\.|(?:core|upstream|midstream|downstream)\/)/.test(path) && PARTS.skills.test(path)
  );
}

export function isPolicyFile(path: string): boolean {
  return (
    CONFIG_FILES.includes(path) ||
    path === COPILOT_RULES ||
    FOLDER_RULES.includes(path.slice(path.lastIndexOf("/") + 1)) ||
    path.startsWith(`${HOUSE_RULES_FOLDER}/`) ||
    isSharedSkill(path) ||
    POLICY_FOLDERS.some((folder) => Object.values(PARTS).some((pattern) => isPart(path, folder, pattern)))
  );
}
