import { posix } from "node:path";
import type { ChangedFile } from "../../../change/change.ts";
import { fileType } from "../../../change/file-type.ts";
import { asModule, resolveImport } from "../../../context/imports/resolve.ts";
import { referencesTo } from "../../../context/structure/references.ts";
import type { Source } from "../../../context/structure/source.ts";
import type { Sources } from "../../../context/structure/sources.ts";
import type { Import } from "../../../context/structure/structure.ts";
import { fileNameOf } from "../../../text/paths.ts";
import type { CheckInput } from "../check.ts";
import { likelyImporters, modulePathOf, requiredImports } from "./importers.ts";
import type { Sides } from "./lost-exports.ts";
import type { Site } from "./sites.ts";

/** Imports that led to a removed or moved file and now lead nowhere. */
export async function strandedImports(
  input: CheckInput,
  { before, after }: Sides,
  file: ChangedFile,
): Promise<Site[]> {
  if (hasSuccessor(input, file)) return [];
  // A new dependency or alias may supply what the file did, unless the import names a path.
  const mayBeSupplied = input.files.some(({ path, additions }) => additions > 0 && isBuildSetting(path));
  const sites: Site[] = [];
  for (const source of await likelyImporters(after, file.oldPath)) {
    for (const binding of requiredImports(source)) {
      if (!isExact(source, binding, file.oldPath) || (mayBeSupplied && !binding.from.startsWith(".")))
        continue;
      for (const module of [binding, asModule(source.path, binding) ?? []].flat()) {
        if (!(await resolveImport(before, source.path, module)).includes(file.oldPath)) continue;
        if ((await resolveImport(after, source.path, module)).length > 0) continue;
        if (module !== binding && (await isNamedByPackage(after, source, binding))) continue;
        sites.push({ path: source.path, line: binding.line });
      }
    }
  }
  return sites;
}

const isBuildSetting = (path: string) =>
  fileType(path) === "config" || /(^|\/)setup\.py$|\.(config\.\w+|kts)$/.test(path);

/** The same module as a folder, a template, another language's file, or build output that git now ignores. */
function hasSuccessor({ files, snapshot }: CheckInput, { oldPath }: ChangedFile): boolean {
  const module = modulePathOf(oldPath);
  const present = files.filter(({ status }) => status !== "removed");
  const isConverted = ({ path }: ChangedFile) =>
    posix.parse(path).name === fileNameOf(module) && /\.(kt|scala|groovy|proto)$/.test(path);
  const takesItsPlace = (path: string) =>
    fileType(path) !== "test" &&
    path.startsWith(`${module}.`) &&
    !/\.(s?css|less|md|html|stories\.\w+)$/.test(path);
  return (
    present.some(
      (file) =>
        isConverted(file) ||
        takesItsPlace(file.path) ||
        (fileNameOf(file.path) === ".gitignore" && file.additions > 0),
    ) ||
    snapshot.paths.some(
      (path) => takesItsPlace(path) || (oldPath.endsWith(".py") && path.startsWith(`${module}/`)),
    )
  );
}

function isExact(source: Source, { from, name, local }: Import, removed: string): boolean {
  switch (source.language?.modules) {
    case "javascript":
    case "go":
      return true;
    // A top-level name may be an installed package's as well.
    case "python":
      return from.includes(".") || (name !== "*" && modulePathOf(removed).endsWith(`/${name}`));
    case "java":
      return name !== "*";
    // An unused `use` is no error.
    case "php":
      return name !== "*" && referencesTo(source, local).length > 1;
    default:
      return false;
  }
}

/** `from package import module` still works if the package now defines that name itself. */
async function isNamedByPackage(after: Sources, source: Source, binding: Import): Promise<boolean> {
  const holders = after.snapshot.filesWith(binding.name);
  return (await resolveImport(after, source.path, binding)).some(
    (path) => path !== source.path && holders.includes(path),
  );
}
