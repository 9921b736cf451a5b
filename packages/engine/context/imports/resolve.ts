import { memoized } from "../../text/memoized.ts";
import { folderOf } from "../../text/paths.ts";
import type { Language } from "../structure/language.ts";
import { languageOf } from "../structure/languages.ts";
import type { Sources } from "../structure/sources.ts";
import type { Import } from "../structure/structure.ts";
import { resolveFile, resolveJava, resolveNamespace, resolvePhp } from "./by-path.ts";
import { resolveGo } from "./go.ts";
import { resolveJavascript } from "./javascript.ts";
import { resolvePython } from "./python.ts";
import { resolveRust } from "./rust.ts";

type Resolver = (
  sources: Sources,
  importer: string,
  from: string,
  name: string,
) => string[] | Promise<string[]>;

const resolvers: Record<Language["modules"], Resolver> = {
  javascript: resolveJavascript,
  python: resolvePython,
  go: resolveGo,
  rust: resolveRust,
  java: resolveJava,
  csharp: resolveNamespace,
  php: resolvePhp,
  c: resolveFile,
  ruby: resolveFile,
};

const answersOf = memoized((_: Sources) => new Map<string, string[] | Promise<string[]>>(), new WeakMap());

/** The files of an imported module: one, or all of a package's. None when it is not in the repository. */
export async function resolveImport(
  sources: Sources,
  importer: string,
  { from, name }: Pick<Import, "from" | "name">,
): Promise<string[]> {
  const modules = languageOf(importer)?.modules;
  if (!modules) return [];
  const known = answersOf(sources);
  const namesTheFile = modules === "java" || modules === "php";
  const key = [modules, modules === "rust" ? importer : folderOf(importer), from, namesTheFile && name].join(
    "\0",
  );
  const answer = known.get(key) ?? resolvers[modules](sources, importer, from, name);
  known.set(key, answer);
  return answer;
}

/** For a name that may itself be a module, as in `from app import models` or `use crate::models`. */
export function asModule(importer: string, binding: Import): Pick<Import, "from" | "name"> | undefined {
  if (binding.name === "*") return binding;
  const modules = languageOf(importer)?.modules;
  const separator = modules === "python" ? "." : modules === "rust" ? "::" : undefined;
  if (!separator) return undefined;
  const joined = binding.from === "" || binding.from.endsWith(separator);
  return { from: [binding.from, binding.name].join(joined ? "" : separator), name: "*" };
}
