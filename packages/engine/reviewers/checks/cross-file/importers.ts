import { posix } from "node:path";
import { nearestFirst } from "../../../context/imports/proximity.ts";
import { asModule } from "../../../context/imports/resolve.ts";
import { indentOf } from "../../../context/structure/indentation.ts";
import { languageOf } from "../../../context/structure/languages.ts";
import { isProse, lineAt, wordOffsets } from "../../../context/structure/references.ts";
import type { Source } from "../../../context/structure/source.ts";
import type { Sources } from "../../../context/structure/sources.ts";
import type { Import } from "../../../context/structure/structure.ts";
import { fileNameOf, folderOf } from "../../../text/paths.ts";
import type { Site } from "./sites.ts";

/** A place where a file takes a name from a module. */
export interface Use extends Site {
  module: Pick<Import, "from" | "name">;
}

const MAX_IMPORTERS = 100;

/** The path by which a module is imported: without an extension, and a folder's for the file that stands for it. */
export function modulePathOf(path: string): string {
  const stem = posix.parse(path).name.replace(/\.d$/, "");
  const standsForFolder = /^(index|__init__|mod)$/.test(stem) || path.endsWith(".go");
  return standsForFolder ? folderOf(path) : posix.join(folderOf(path), stem);
}

/** Files that may import `name`, or the module itself, from `path`. Those that name both come first. */
export async function likelyImporters(sources: Sources, path: string, name?: string): Promise<Source[]> {
  const { snapshot } = sources;
  const modules = languageOf(path)?.modules;
  const holders = (word: string) =>
    snapshot.filesWith(word).filter((other) => languageOf(other)?.modules === modules);
  const namingModule = new Set(holders(fileNameOf(modulePathOf(path))));
  const paths = nearestFirst(name && name !== "default" ? holders(name) : [...namingModule], path)
    .sort((a, b) => Number(namingModule.has(b)) - Number(namingModule.has(a)))
    .slice(0, MAX_IMPORTERS);
  // An outline has the imports. Only `module.name` must be told from a comment or a string inside a function.
  const open = async (other: string) => {
    const text = (await sources.text(other)) ?? "";
    const isQualified = !name || [".", "::"].some((separator) => text.includes(separator + name));
    return (isQualified ? sources.parsed : sources.outlined)(other);
  };
  return (await Promise.all(paths.map(open))).filter((source) => source !== undefined);
}

/** Without the imports that are expected to fail: under Python's `try`, or TypeScript's `@ts-expect-error`. */
export function requiredImports(source: Source): Import[] {
  return source.imports.filter(({ line }) => {
    const above = source.lines.slice(0, line - 1);
    const opener = above.findLast((text) => text.trim() && indentOf(text) < indentOf(source.lines[line - 1]));
    return (
      !/^\s*(try\b|except\b|with .*(raises|suppress)\()/i.test(opener ?? "") &&
      !/@ts-(expect-error|ignore)/.test(above.at(-1) ?? "")
    );
  });
}

/** Both `import { name }` and `module.name`. */
export function usesOf(source: Source, name: string): Use[] {
  const { path } = source;
  return requiredImports(source).flatMap((binding) => {
    if (binding.name === name) return [{ path, line: binding.line, module: binding }];
    const module = asModule(path, binding);
    return module ? memberLines(source, binding.local, name).map((line) => ({ path, line, module })) : [];
  });
}

function memberLines(source: Source, module: string, name: string): number[] {
  const { text } = source;
  const separator = source.language?.modules === "rust" ? "::" : ".";
  const inCode = (word: string) =>
    wordOffsets(text, word).filter((at) => !isProse(source, at) && !/[.:]/.test(text.charAt(at - 1)));
  const members = inCode(`${module}${separator}${name}`);
  if (members.length === 0 || /^\*?$/.test(module)) return [];
  // Standing alone anywhere but in its import, the name may be a variable that hides the module.
  const isHidden = inCode(module).some(
    (at) =>
      !text.startsWith(separator, at + module.length) &&
      !source.imports.some(({ line }) => line === lineAt(source, at)),
  );
  return isHidden && separator === "." ? [] : members.map((at) => lineAt(source, at));
}
