import { folderOf, stemOf } from "../../text/paths.ts";
import { neighbourhoodOf } from "../imports/neighbourhood.ts";
import { proximity } from "../imports/proximity.ts";
import { resolveImport } from "../imports/resolve.ts";
import { isImportLine, type Reference, referencesTo } from "../structure/references.ts";
import type { Source } from "../structure/source.ts";
import type { Sources } from "../structure/sources.ts";
import type { Definition } from "../structure/structure.ts";
import { codeWith, filesWith, type Link, namedIn } from "./definers.ts";
import { hasImplicitReceiver, likelihood } from "./member.ts";
import { linkExport, linkName, receiverModule } from "./name.ts";
import { membersOf, receiverType, withSupertypes } from "./types.ts";
import { isDistinctive } from "./words.ts";

/** A definition whose uses are wanted. */
export interface Target {
  source: Source;
  definition: Definition;
  /** The change removed, renamed or moved it, so its uses no longer lead anywhere. */
  gone: boolean;
}

export interface Usage extends Reference {
  source: Source;
  confidence: number;
}

const MAX_USES_A_FILE = 60;

const exportedAs = ({ source, definition }: Target) =>
  source.exports.filter(({ local }) => local === definition.name).map(({ name }) => name);

/** The target's owner, then what that extends or implements. */
export async function ownersOf(sources: Sources, { source, definition: { owner, scope } }: Target) {
  if (scope !== "member" || !owner) return [];
  return [
    ...new Set([owner, ...(await withSupertypes(sources, await linkName(sources, source, owner))).lineage]),
  ];
}

/** Files that may use the target, the most promising first. No request is made. */
export function possibleUsers(sources: Sources, target: Target, owners: string[]): string[] {
  const { path } = target.source;
  const { name } = target.definition;
  const [moduleWord = "", folderWord = ""] = [stemOf(path), folderOf(path)].map(
    (part) => /\w*$/.exec(part)?.[0],
  );
  const aliases = exportedAs(target).map((alias) => (alias === "default" ? moduleWord : alias));
  const clues = owners.length > 0 ? owners : [moduleWord, folderWord];
  const holders = new Set([name, ...aliases].flatMap((word) => codeWith(sources, word, path, clues)));
  const acquainted = new Set(
    clues.flatMap((clue) => (sources.snapshot.countWith(clue) > 2000 ? [] : filesWith(sources, clue))),
  );
  const isNear = neighbourhoodOf(sources.snapshot, path);
  // Far away, a common name is a use only in a file that also names its owner or module.
  const distant = [...holders].filter(
    (other) => !isNear(other) && (isDistinctive(name) || acquainted.has(other)),
  );
  return [...[...holders].filter(isNear), ...distant]
    .map((other) => ({ other, promise: proximity(other, path) + (acquainted.has(other) ? 0.5 : 0) }))
    .sort((a, b) => b.promise - a.promise)
    .map(({ other }) => other);
}

/** Whether the target's folder has every method of an interface, which Go and TypeScript satisfy without naming it. */
function maySatisfy(sources: Sources, target: Target, { source, definition }: Link): boolean {
  const isBeside = (path: string) => folderOf(path) === folderOf(target.source.path);
  return source.definitions
    .filter(({ owner, kind }) => owner === definition.name && kind === "function")
    .slice(0, 12)
    .every(({ name }) => target.source.text.includes(name) || filesWith(sources, name).some(isBeside));
}

async function asTopLevel(sources: Sources, target: Target, source: Source, reference: Reference) {
  const { name, receiver } = reference;
  if (source.parsed === "none" && source.language) {
    return (isDistinctive(name) ? 0.8 : 0.4) * (receiver === undefined ? 1 : 0.6);
  }
  const module = await receiverModule(sources, source, reference);
  if (receiver !== undefined && !module) return isDistinctive(name) ? 0.45 : 0.1;
  const links = await (module ? linkExport(sources, module, name) : linkName(sources, source, name));
  const isTarget = (link: Link) =>
    link.source.path === target.source.path && link.definition.name === target.definition.name;
  if (links.length > 0) {
    if (target.gone) return 0;
    // A C prototype stands for the function of that name, wherever its body is.
    const mayBePrototype = source.language?.modules === "c" && links.every((link) => link.source !== source);
    return links.find(isTarget)?.confidence ?? (mayBePrototype ? 0.7 : 0);
  }
  const binding = source.imports.find(({ local }) => local === name);
  const files = module ?? (binding && (await resolveImport(sources, source.path, binding)));
  if (files?.includes(target.source.path)) return 1;
  if (target.gone && files?.length === 0 && binding?.from.includes(stemOf(target.source.path))) return 0.9;
  if (files?.length === 0 && !binding?.from.startsWith(".")) return isDistinctive(name) ? 0.3 : 0;
  return isDistinctive(name) ? (target.gone ? 0.9 : 0.5) : files ? 0.4 : 0.1;
}

async function asMember(
  sources: Sources,
  target: Target,
  owners: string[],
  source: Source,
  reference: Reference,
) {
  const { name, receiver } = reference;
  if (receiver === undefined && !hasImplicitReceiver(source)) {
    // Taken out of its object by destructuring.
    const isOwnName = source.imports.some(({ local }) => local === name) || namedIn(source, name).length > 0;
    return reference.called && isDistinctive(name) && !isOwnName ? 0.5 : 0;
  }
  if (await receiverModule(sources, source, reference)) return 0;
  const type = await receiverType(sources, source, reference);
  if (type.outside && !isDistinctive(name)) return 0;
  if (target.gone && membersOf(type, name).length > 0) return 0;
  if (type.lineage.includes(owners[0] ?? "")) return 1;
  if (owners.includes(type.lineage[0] ?? "")) return 0.95;
  // A sibling implementation's callers reach the same contract.
  if (type.lineage.some((parent) => owners.includes(parent))) return 0.6;
  const rival = type.links.find(({ source: home, definition }) =>
    namedIn(home, name).some((link) => link.definition.owner === definition.name),
  );
  if (rival?.definition.kind === "class") return 0;
  if (rival)
    return !maySatisfy(sources, target, rival) ? 0.15 : source.language?.modules === "go" ? 0.8 : 0.5;
  return likelihood(source, reference, type, owners.length > 0 ? owners : [stemOf(target.source.path)]);
}

/** Makes a function that finds the target's uses in a file, each with the chance that it really is one. */
export function usageFinder(sources: Sources, target: Target, owners: string[]) {
  const { name, scope } = target.definition;
  const exported = new Set(scope === "member" ? [] : exportedAs(target));

  return async (source: Source): Promise<Usage[]> => {
    const aliases = source.imports.filter((item) => exported.has(item.name === "*" ? "default" : item.name));
    const references = [...new Set([name, ...aliases.map(({ local }) => local)])]
      .flatMap((local) => referencesTo(source, local))
      .filter(({ line }) => target.gone || !isImportLine(source, line))
      .slice(0, MAX_USES_A_FILE);
    const usages = references.map(async (reference) => ({
      ...reference,
      source,
      confidence: await (scope === "member"
        ? asMember(sources, target, owners, source, reference)
        : asTopLevel(sources, target, source, reference)),
    }));
    return (await Promise.all(usages)).filter(({ confidence }) => confidence > 0);
  };
}
