import type { Sources } from "../structure/sources.ts";
import { asModule, resolveImport } from "./resolve.ts";

/** Where an exported name is defined, and what it is called there. `*` when the export is a whole module. */
export interface Origin {
  path: string;
  name: string;
}

/** `absent` is certain. `unknown` covers outside packages, syntax errors and exports made at run time. */
type Answer = Origin | "absent" | "unknown";

const BARREL = /(^|\/)(index\.\w+|__init__\.py|(mod|lib|prelude)\.rs)$/;
/** Up to this many `export *` targets are all followed; beyond it, only likely ones. */
const FEW_TARGETS = 8;

async function firstOrigin(answers: Promise<Answer>[], otherwise: Answer): Promise<Answer> {
  const all = [...(await Promise.all(answers)), otherwise];
  return all.find((answer) => typeof answer === "object") ?? (all.includes("unknown") ? "unknown" : "absent");
}

/** Follows `name`, as exported by the file at `path`, through any re-exports. */
export async function findExport(
  sources: Sources,
  path: string,
  name: string,
  seen = new Set<string>(),
): Promise<Answer> {
  if (seen.has(`${path}\0${name}`)) return "absent";
  seen.add(`${path}\0${name}`);
  const source = await sources.outlined(path);
  if (!source || source.parsed === "none") return "unknown";

  const own = source.exports.find((item) => item.name === name);
  if (own && source.definitions.some((item) => item.name === own.local && item.scope === "top")) {
    return { path, name: own.local };
  }
  const binding = source.imports.find((item) =>
    own ? item.local === own.local : item.reexport && item.local === name,
  );
  if (binding) {
    const [target] = await resolveImport(sources, path, binding);
    if (!target) return "unknown";
    if (binding.name === "*") return { path: target, name: "*" };
    const answer = await findExport(sources, target, binding.name, seen);
    const module = answer === "absent" && asModule(path, binding);
    const [submodule] = module ? await resolveImport(sources, path, module) : [];
    return submodule ? { path: submodule, name: "*" } : answer;
  }
  if (own) return { path, name: own.local === "*" ? name : own.local };

  const stars =
    name === "default" ? [] : source.imports.filter((item) => item.reexport && item.local === "*");
  const modules = await Promise.all(stars.map((item) => resolveImport(sources, path, item)));
  const holders = new Set(stars.length > 0 ? sources.snapshot.filesWith(name) : []);
  const targets = modules.flat();
  const likely = targets.filter((target) => holders.has(target));
  const rest = targets.filter(
    (item) => !holders.has(item) && (targets.length <= FEW_TARGETS || BARREL.test(item)),
  );
  const certain =
    source.parsed === "whole" &&
    !source.exports.some((item) => item.name === "*" || item.name === "__getattr__") &&
    modules.every((files) => files.length > 0) &&
    likely.length + rest.length === targets.length;

  const follow = (paths: string[]) => paths.map((target) => findExport(sources, target, name, seen));
  const answer = await firstOrigin(follow(likely), certain ? "absent" : "unknown");
  return typeof answer === "object" ? answer : firstOrigin(follow(rest), answer);
}
