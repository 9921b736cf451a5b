import { findExport } from "../../../context/imports/exports.ts";
import { asModule, resolveImport } from "../../../context/imports/resolve.ts";
import { referencesTo } from "../../../context/structure/references.ts";
import type { Source } from "../../../context/structure/source.ts";
import type { Sources } from "../../../context/structure/sources.ts";
import type { Use } from "./importers.ts";

/** The file that defines what a use takes from its module. */
export async function originOf(sources: Sources, use: Use, name: string): Promise<string | undefined> {
  return originIn(sources, await filesBehind(sources, use, name), name);
}

export async function originIn(
  sources: Sources,
  paths: readonly string[],
  name: string,
): Promise<string | undefined> {
  const answers = await Promise.all(paths.map((path) => findExport(sources, path, name)));
  return answers.find((answer) => typeof answer === "object")?.path;
}

/** True only when the module is there and certainly does not offer the name. */
export async function isWithdrawn(sources: Sources, use: Use, name: string): Promise<boolean> {
  if ((await resolveImport(sources, use.path, use.module)).length === 0) return false;
  for (const path of await filesBehind(sources, use, name)) {
    const source = await sources.parsed(path);
    const answer = await findExport(sources, path, name);
    if (!source || mayBindUnseen(source, name)) return false;
    if (answer !== "absent" && !(answer === "unknown" && isPlainCommonJsWithout(source, name))) return false;
  }
  return !(await isSubmodule(sources, use, name));
}

/** Of a Go package's files, only those that hold the name can define it. */
async function filesBehind(sources: Sources, { path, module }: Use, name: string): Promise<string[]> {
  const files = await resolveImport(sources, path, module);
  const holders = new Set(path.endsWith(".go") ? sources.snapshot.filesWith(name) : files);
  return files.filter((file) => holders.has(file));
}

/** A Python module binds names in loops and at run time, and Rust's macros define items. */
function mayBindUnseen(source: Source, name: string): boolean {
  if (source.language?.modules !== "python" && source.language?.modules !== "rust") return false;
  const isMentioned = referencesTo(source, name).some(
    ({ called, receiver }) => receiver === undefined && (!called || source.path.endsWith(".rs")),
  );
  return isMentioned || /\b(globals\(\)|sys\.modules|include(_proto)?!|paste!)/.test(source.text);
}

/** Every mention of `exports` assigns one name or an object with no spread or computed key. */
function isPlainCommonJsWithout({ text, exports, parsed }: Source, name: string): boolean {
  const assignments = text.match(/\bexports(\.[\w$]+\s*=[^=]|\s*=\s*\{)/g)?.length ?? 0;
  const open = exports.filter((item) => item.name === "*" || item.name.startsWith("[")).length;
  const isListed = exports.some((item) => item.name.replace(/["']/g, "") === name);
  const isClosed =
    assignments > 0 && assignments === open && assignments === text.match(/\bexports\b/g)?.length;
  return parsed === "whole" && name !== "default" && isClosed && !isListed;
}

async function isSubmodule(sources: Sources, { path, module, line }: Use, name: string): Promise<boolean> {
  const submodule = asModule(path, {
    from: module.from,
    name,
    local: name,
    reexport: false,
    line,
    endLine: line,
  });
  if (!submodule) return false;
  const [inner] = await resolveImport(sources, path, submodule);
  return inner !== undefined && !(await resolveImport(sources, path, module)).includes(inner);
}
