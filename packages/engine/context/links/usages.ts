import { proximity } from "../imports/folders.ts";
import { resolveImport } from "../imports/resolve.ts";
import { isImportLine, type Reference, referencesTo } from "../structure/references.ts";
import type { Source } from "../structure/source.ts";
import type { Sources } from "../structure/sources.ts";
import type { Definition } from "../structure/structure.ts";
import { codeWith, filesWith, type Link, namedIn } from "./definers.ts";
import { hasImplicitReceiver, likelihood, stemOf } from "./member.ts";
import { linkExport, linkName, receiverModule } from "./name.ts";
import { receiverType, withSupertypes } from "./types.ts";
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

/** Files that may use the target, the most promising first. No request is made. */
export function possibleUsers(sources: Sources, target: Target): string[] {
  const { path } = target.source;
  const { name, owner } = target.definition;
  const moduleWord = /\w*$/.exec(stemOf(path))?.[0] ?? "";
  const aliases = exportedAs(target).map((alias) => (alias === "default" ? moduleWord : alias));
  const holders = new Set([name, ...aliases].flatMap((word) => codeWith(sources, word, path)));
  const acquainted = new Set(filesWith(sources, owner ?? moduleWord));
  return [...holders]
    .map((other) => ({ other, promise: proximity(other, path) + (acquainted.has(other) ? 1 : 0) }))
    .sort((a, b) => b.promise - a.promise)
    .map(({ other }) => other);
}

async function asTopLevel(sources: Sources, target: Target, source: Source, reference: Reference) {
  const { name, receiver } = reference;
  if (source.parsed === "none" && source.language) {
    return (isDistinctive(name) ? 0.8 : 0.4) * (receiver === undefined ? 1 : 0.6);
  }
  const module = await receiverModule(sources, source, reference);
  if (receiver !== undefined && !module) return isDistinctive(name) ? 0.45 : 0.1;
  const links = await (module
    ? linkExport(sources, module, name, source.path)
    : linkName(sources, source, name));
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
  if (type.lineage.includes(owners[0] ?? "")) return 1;
  if (owners.includes(type.lineage[0] ?? "")) return 0.95;
  // A sibling implementation's callers reach the same contract.
  if (type.lineage.some((parent) => owners.includes(parent))) return 0.6;
  const rival = type.links.find(({ source: home, definition }) =>
    namedIn(home, name).some((link) => link.definition.owner === definition.name),
  );
  // An interface that declares the method may be satisfied with no mention of it, as in Go and TypeScript.
  if (rival) return rival.definition.kind === "type" ? (isDistinctive(name) ? 0.6 : 0.35) : 0;
  return likelihood(source, reference, type, target.definition.owner ? owners : [stemOf(target.source.path)]);
}

/** Makes a function that finds the target's uses in a file, each with the chance that it really is one. */
export async function usageFinder(sources: Sources, target: Target) {
  const { name, owner = "", scope } = target.definition;
  const ownerLinks = scope === "member" && owner ? await linkName(sources, target.source, owner) : [];
  const owners = [owner, ...(await withSupertypes(sources, ownerLinks)).lineage].filter(Boolean);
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
