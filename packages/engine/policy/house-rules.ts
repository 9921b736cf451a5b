import { fit } from "./fit.ts";
import { CENTRAL, HOUSE_RULES_FOLDER } from "./locations.ts";
import type { HouseRules } from "./policy.ts";
import { type SourceFile, unreadable } from "./source-file.ts";

const MAX_FILES = 50;
const MAX_DEPTH = 2;
const PAGE_BYTES = 20_000;

const PREFIX = `${HOUSE_RULES_FOLDER}/`;
const nameOf = (path: string) => path.slice(PREFIX.length);

function readmeFirst(a: string, b: string): number {
  const rank = (path: string) => (nameOf(path).toLowerCase() === "readme.md" ? 0 : 1);
  return rank(a) - rank(b) || (a < b ? -1 : 1);
}

/** Which of a repository's paths to read as house rules. Hidden files, such as `.gitkeep`, do not count at all. */
export function chooseHouseRules(paths: readonly string[]): { wanted: string[]; skipped: SourceFile[] } {
  const wanted: string[] = [];
  const skipped: SourceFile[] = [];
  const visible = paths.filter((path) => path.startsWith(PREFIX) && !path.includes("/."));
  for (const path of visible.sort(readmeFirst)) {
    if (!/\.(?:md|markdown|txt)$/i.test(path))
      skipped.push(unreadable(path, "it is not .md, .markdown or .txt"));
    else if (nameOf(path).split("/").length > MAX_DEPTH + 1)
      skipped.push(unreadable(path, `it is over ${MAX_DEPTH} folders deep`));
    else if (wanted.length === MAX_FILES) skipped.push(unreadable(path, `only ${MAX_FILES} files are read`));
    else wanted.push(path);
  }
  return { wanted, skipped: skipped.slice(0, MAX_FILES * 2) };
}

export function toHouseRules(sources: readonly SourceFile[], folderExists: boolean): HouseRules {
  const own = sources
    .filter(({ path }) => path.startsWith(PREFIX))
    .sort((a, b) => readmeFirst(a.path, b.path));
  const files = own
    .filter(({ text }) => text.trim())
    .map(({ path, text, truncated = false }) => ({ name: nameOf(path), text, truncated }));
  const skipped = own.flatMap(({ path, fault }) => (fault ? [{ name: nameOf(path), reason: fault }] : []));
  if (files.length > 0) return { state: "present", files, skipped };
  const isLink = sources.some(({ path }) => path === HOUSE_RULES_FOLDER);
  if (isLink || skipped.length > 0) return { state: "unreadable", files, skipped };
  return { state: folderExists ? "empty" : "absent", files, skipped };
}

/** The central policy's come first. A repository's copy of one adds nothing. */
export function joinHouseRules(central: HouseRules | undefined, own: HouseRules): HouseRules {
  if (!central || central.state === "absent") return own;
  const added = own.files.filter(({ text }) => !central.files.some((file) => file.text === text));
  const files = [...central.files, ...added];
  return {
    state: files.length > 0 ? "present" : "unreadable",
    files,
    skipped: [...central.skipped, ...own.skipped],
  };
}

export function houseRulePath(name: string): string {
  return name.startsWith(CENTRAL) ? name.replace(CENTRAL, CENTRAL + PREFIX) : PREFIX + name;
}

export interface HouseRulesPage extends HouseRules {
  /** `nextOffset` is where a file that this page cut goes on. */
  files: (HouseRules["files"][number] & { nextOffset?: number })[];
  /** Files that did not fit, and can be asked for by name. */
  omitted: string[];
  /** Names that were asked for and are no house rule. */
  unknown: string[];
}

/** About 20 KB of house rules: all from the start, or the named ones, the first of them from `offset` on. */
export function houseRulesPage(
  houseRules: HouseRules,
  { names = [], offset = 0 }: { names?: readonly string[] | undefined; offset?: number | undefined } = {},
): HouseRulesPage {
  const find = (name: string) =>
    houseRules.files.find((file) => name === file.name || name === houseRulePath(file.name));
  const asked = names.length > 0 ? [...new Set(names.flatMap((name) => find(name) ?? []))] : houseRules.files;
  const rests = asked.map((file, index) => {
    const from = index === 0 ? offset : 0;
    return { ...file, from, text: file.text.slice(from) };
  });
  const fitted = fit(rests, { budget: PAGE_BYTES, measure: Buffer.byteLength, leastCut: 1000 });
  const files = fitted.flatMap(({ item: { name, truncated, from }, text, state }) => {
    if (state === "truncated") return [{ name, text, truncated: true, nextOffset: from + text.length }];
    return state === "used" ? [{ name, text, truncated }] : [];
  });
  const omitted = fitted.filter(({ state }) => state === "omitted").map(({ item }) => item.name);
  return { ...houseRules, files, omitted, unknown: names.filter((name) => !find(name)) };
}
