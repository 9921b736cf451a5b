import type { ChangedFile } from "../../../change/change.ts";
import { nearestFile } from "../../../context/imports/folders.ts";
import { languageOf } from "../../../context/structure/languages.ts";
import { wordOffsets } from "../../../context/structure/references.ts";
import { openSources, sourcesOf } from "../../../context/structure/sources.ts";
import { uniqueBy } from "../../../text/group-by.ts";
import type { Check, CheckFinding, CheckInput } from "../check.ts";
import { beforeChange } from "./before-change.ts";
import { likelyImporters, usesOf } from "./importers.ts";
import { lostExports, type Sides } from "./lost-exports.ts";
import { isWithdrawn, originIn, originOf } from "./offered-names.ts";
import { strandedImports } from "./removed-module.ts";
import { listSites, type Site } from "./sites.ts";

/** Languages whose modules list their names. In Java and PHP a file is one class, and only its removal is certain. */
const BY_NAME = ["javascript", "python", "go", "rust"];
const BY_FILE = ["javascript", "python", "go", "java", "php"];

/** An import that resolved before the change, and certainly does not after it. */
export const removedExport: Check = {
  name: "removed-export",
  reads: "repository",
  async run(input) {
    const after = sourcesOf(input.snapshot);
    const sides = { before: openSources(beforeChange(input), after.parses), after };
    const perFile = await Promise.all(input.files.map((file) => brokenBy(input, sides, file)));
    const broken = perFile.flat().filter(({ sites }) => sites.length > 0);
    // A definition and its re-export, or two files of one package, can break the same imports.
    const distinct = uniqueBy(broken, ({ name, sites }) => `${name} ${listSites(sites)}`);
    return distinct.map(({ name, sites, ...finding }) => finding);
  },
};

async function brokenBy(input: CheckInput, sides: Sides, file: ChangedFile) {
  const modules = languageOf(file.oldPath)?.modules ?? "";
  const isGone = file.status === "removed" || file.status === "renamed";
  if (!isGone && file.deletions === 0) return [];
  // Another Go module may be pinned to a published version of this one.
  const goModule = (path: string) => modules === "go" && nearestFile(sides.before.snapshot, path, ["go.mod"]);
  const bound = (sites: Site[]) => sites.filter(({ path }) => goModule(path) === goModule(file.oldPath));

  const stranded =
    isGone && BY_FILE.includes(modules) ? bound(await strandedImports(input, sides, file)) : [];
  if (stranded.length > 0) {
    const line = (await sides.before.outlined(file.oldPath))?.definitions[0]?.nameLine ?? 1;
    return [describe(file, line, undefined, stranded)];
  }
  if (!BY_NAME.includes(modules)) return [];
  const lost = (await lostExports(sides, file)).filter(({ name }) => !movedOutOfSight(input, name));
  return Promise.all(
    lost.map(async ({ name, line }) =>
      describe(file, line, name, bound(await strandedUses(sides, file, name))),
    ),
  );
}

/** Generated files are not in the snapshot, and one of them may define the name now. */
function movedOutOfSight({ files, snapshot }: CheckInput, name: string): boolean {
  const unseen = files.filter(({ path }) => languageOf(path) && !snapshot.has(path));
  return unseen.some(({ newLines }) => newLines.some((text) => wordOffsets(text, name).length > 0));
}

async function strandedUses(
  { before, after }: Sides,
  { oldPath }: ChangedFile,
  name: string,
): Promise<Site[]> {
  const origin = await originIn(before, [oldPath], name);
  if (!origin) return [];
  const uses = (await likelyImporters(after, oldPath, name)).flatMap((source) => usesOf(source, name));
  const broken = await Promise.all(
    uses.map(
      async (use) => (await isWithdrawn(after, use, name)) && (await originOf(before, use, name)) === origin,
    ),
  );
  return uses.filter((_, at) => broken[at]);
}

function describe(file: ChangedFile, line: number, name: string | undefined, sites: Site[]) {
  const subject = name === "default" ? "The default export" : `\`${name ?? file.oldPath}\``;
  const fate = name ? "is no longer exported" : file.status === "renamed" ? "was moved" : "was removed";
  const finding: CheckFinding = {
    path: file.path,
    side: "old",
    line,
    endLine: line,
    severity: "major",
    category: "compatibility",
    title: `${subject} ${fate}, but is still imported`,
    explanation: `${subject} is still imported at ${listSites(sites)}.`,
    impact: "That code no longer compiles, or fails when it runs.",
    suggestion: `Update those imports, or keep the old ${name ? "name" : "path"} available.`,
  };
  return { ...finding, name, sites };
}
