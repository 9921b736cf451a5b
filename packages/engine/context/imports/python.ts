import { folderOf, foldersAbove, joinPath } from "../../text/paths.ts";
import type { Sources } from "../structure/sources.ts";
import { filesEndingIn } from "./folders.ts";
import { nearestFirst } from "./proximity.ts";

const spellings = (module: string) => [joinPath(module, "__init__.py"), `${module}.py`, `${module}.pyi`];

export function resolvePython({ snapshot }: Sources, importer: string, from: string): string[] {
  const dots = /^\.*/.exec(from)?.[0].length ?? 0;
  const module = from.slice(dots).replaceAll(".", "/");
  const isPackage = (folder: string) => snapshot.has(joinPath(folder, "__init__.py"));
  // An absolute import starts at a folder on `sys.path`, and a package's own folder is not one.
  const roots = dots
    ? foldersAbove(importer).slice(dots - 1, dots)
    : foldersAbove(importer)
        .filter((folder) => folder === "" || !isPackage(folder))
        .flatMap((folder) => [folder, joinPath(folder, "src")]);
  const near = roots.flatMap((root) => spellings(joinPath(root, module))).find((path) => snapshot.has(path));
  if (near || dots) return near ? [near] : [];

  // Another project of a monorepo, installed as a package.
  const installed = spellings(module).flatMap((suffix) =>
    suffix === `${from}.py`
      ? []
      : filesEndingIn(snapshot, suffix).filter((path) => !isPackage(folderOf(path.slice(0, -suffix.length)))),
  );
  return nearestFirst(installed, importer).slice(0, 1);
}
