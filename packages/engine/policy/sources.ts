import * as z from "zod";
import type { Cache } from "../ports/cache.ts";
import type { TreeEntry } from "../ports/repository.ts";
import { findSecrets } from "../redaction/secrets.ts";
import { readCached, writeCached } from "../text/cached-json.ts";
import { chooseHouseRules } from "./house-rules.ts";
import {
  CONFIG_FILES,
  COPILOT_RULES,
  FOLDER_RULES,
  HOUSE_RULES_FOLDER,
  isPolicyFile,
  POLICY_FOLDERS,
  SHARED_SKILLS_FOLDER,
} from "./locations.ts";
import { type PolicyReader, readSourceFiles, SourceFile, unreadable } from "./source-file.ts";

/** The raw policy files of one commit. They are cached unparsed, since every other tier can change without it. */
const Sources = z.object({
  version: z.literal(1),
  files: z.array(SourceFile),
  hasHouseRulesFolder: z.boolean(),
  /** The folders whose own rule files have been looked for. */
  searched: z.array(z.string()),
});
export type Sources = z.infer<typeof Sources>;

export interface SourceRequest {
  repository: PolicyReader;
  /** A commit of the trusted branch, or a work tree's id. */
  commit: string;
  cache?: Cache | undefined;
  /** Their folders are searched for rule files. */
  changedPaths: readonly string[];
}

const MAX_FOLDERS = 300;
const MAX_FILES = 300;
const LISTED_FOLDERS = [...POLICY_FOLDERS, HOUSE_RULES_FOLDER, SHARED_SKILLS_FOLDER];

/** Shallowest first, which are the ones whose rules reach the most files. */
export function ruleFolders(paths: readonly string[]): string[] {
  const folders = new Set(
    paths.flatMap((path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))),
  );
  const depth = (folder: string) => folder.split("/").length;
  return [...folders]
    .sort()
    .sort((a, b) => depth(a) - depth(b))
    .slice(0, MAX_FOLDERS);
}

const ruleFilesIn = (folders: string[]) =>
  folders.flatMap((folder) => FOLDER_RULES.map((name) => `${folder}/${name}`));

function isFolderLink({ path, kind }: TreeEntry): boolean {
  const names = /^(?:\.reviewer|\.(?:riffle|river)(?:\/(?:rules\.d|skills|memory))?)$/;
  return (kind === "symlink" || kind === "submodule") && names.test(path);
}

async function readAfresh(
  { repository, commit }: SourceRequest,
  searched: string[],
): Promise<Sources | undefined> {
  const root = await repository.list(commit, "", "children");
  // An unknown commit lists as empty, and must not pass for one that has no policy from then on.
  if (root.length === 0) return undefined;
  const folders = new Set(root.filter(({ kind }) => kind === "folder").map(({ path }) => path));
  const present = LISTED_FOLDERS.filter((folder) => folders.has(folder));
  const inner = await Promise.all(present.map((folder) => repository.list(commit, folder, "all")));
  const entries = [...root, ...inner.flat()].filter(({ kind }) => kind !== "folder");
  const paths = entries.map(({ path }) => path).sort();
  const houseRules = chooseHouseRules(paths);
  const others = paths.filter((path) => isPolicyFile(path) && !path.startsWith(`${HOUSE_RULES_FOLDER}/`));
  others.sort((a, b) => Number(CONFIG_FILES.includes(b)) - Number(CONFIG_FILES.includes(a)));
  const guesses = [COPILOT_RULES, ...ruleFilesIn(searched)].filter((path) =>
    folders.has(path.slice(0, path.indexOf("/"))),
  );
  const wanted = new Set([...others.slice(0, MAX_FILES), ...houseRules.wanted, ...guesses]);
  const listed = new Map(entries.map((entry) => [entry.path, entry]));
  const files = [
    ...(await readSourceFiles(repository, commit, [...wanted], listed)),
    ...houseRules.skipped,
    ...others.slice(MAX_FILES).map((path) => unreadable(path, `only ${MAX_FILES} policy files are read`)),
    ...entries
      .filter(isFolderLink)
      .map(({ path }) => unreadable(path, "a link or submodule is not followed as a folder")),
  ];
  return { version: 1, files, hasHouseRulesFolder: folders.has(HOUSE_RULES_FOLDER), searched };
}

async function extend(
  known: Sources,
  { repository, commit }: SourceRequest,
  folders: string[],
): Promise<Sources> {
  const paths = ruleFilesIn(folders).filter((path) => !known.files.some((file) => file.path === path));
  const files = await readSourceFiles(repository, commit, paths, new Map());
  return { ...known, files: [...known.files, ...files], searched: [...known.searched, ...folders] };
}

export async function readSources(request: SourceRequest): Promise<Sources> {
  const { cache, commit, changedPaths } = request;
  const key = `policy/${commit}`;
  const known = cache && (await readCached(cache, key, Sources));
  const searched = new Set(known?.searched);
  const folders = ruleFolders(changedPaths).filter((folder) => !searched.has(folder));
  if (known && folders.length === 0) return known;
  const sources = known ? await extend(known, request, folders) : await readAfresh(request, folders);
  if (!sources) return { version: 1, files: [], hasHouseRulesFolder: false, searched: [] };
  sources.files.sort((a, b) => (a.path < b.path ? -1 : 1));
  // Files that hold a secret are read each time, never stored.
  if (cache && sources.files.every(({ text }) => findSecrets(text).length === 0))
    await writeCached(cache, key, sources);
  return sources;
}
