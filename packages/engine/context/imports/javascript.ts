import { folderOf, joinPath } from "../../text/paths.ts";
import type { Sources } from "../structure/sources.ts";
import { nearestFile } from "./folders.ts";
import { aliasTargets } from "./tsconfig.ts";
import { workspaceTargets } from "./workspace.ts";

const EXTENSIONS = [".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".vue"];

function spellings(target: string): string[] {
  // TypeScript sources are imported under the name of their output.
  const [, stem, flavour] = /^(.*)\.([cm]?)jsx?$/.exec(target) ?? [];
  if (stem) return [`${stem}.${flavour}ts`, `${stem}.tsx`, target, `${stem}.d.${flavour}ts`];
  const index = joinPath(target, "index");
  return [target, ...EXTENSIONS.map((end) => target + end), ...EXTENSIONS.map((end) => index + end)];
}

/** Aliases that frameworks set in generated or executable configuration, which is not read. */
function conventionalTargets({ snapshot }: Sources, importer: string, from: string): string[] {
  const [, alias, rest = ""] = /^([@~]|\$lib)(?:\/(.*))?$/.exec(from) ?? [];
  const root = folderOf(nearestFile(snapshot, importer, ["package.json"]) ?? "");
  if (!alias) return [];
  return (alias === "$lib" ? ["src/lib"] : ["src", ""]).map((folder) => joinPath(root, folder, rest));
}

export async function resolveJavascript(sources: Sources, importer: string, from: string): Promise<string[]> {
  const firstFile = (targets: string[]) =>
    targets.flatMap(spellings).find((path) => sources.snapshot.has(path));
  if (from.startsWith("node:")) return [];
  const file = from.startsWith(".")
    ? firstFile([joinPath(folderOf(importer), from)])
    : (firstFile(await aliasTargets(sources, importer, from)) ??
      firstFile(conventionalTargets(sources, importer, from)) ??
      firstFile(await workspaceTargets(sources, importer, from)));
  return file ? [file] : [];
}
