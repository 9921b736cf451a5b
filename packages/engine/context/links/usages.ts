import { stemOf } from "../../text/paths.ts";
import { resolveImport } from "../imports/resolve.ts";
import {
  definitionsAround,
  isImportLine,
  type Reference,
  referenceAt,
  referencesTo,
} from "../structure/references.ts";
import type { Source } from "../structure/source.ts";
import type { Sources } from "../structure/sources.ts";
import type { Definition } from "../structure/structure.ts";
import { type Link, namedIn } from "./definers.ts";
import { destructuredType, GUESSED, hasImplicitReceiver, likelihood } from "./member.ts";
import { linkExport, linkName, receiverModule } from "./name.ts";
import { membersOf, type ReceiverType, receiverType } from "./types.ts";
import { isDistinctive, resemblance } from "./words.ts";

/** A definition whose uses are wanted. */
export interface Target {
  source: Source;
  definition: Definition;
  /** The change removed, renamed or moved it, so its uses no longer lead anywhere. */
  gone: boolean;
  /** Its file did not hold the name before the change. */
  isNew?: boolean;
}

/** The names by which other files can reach a target. */
export interface Reach {
  /** A member's owner, then what that extends or implements. */
  owners: string[];
  type: ReceiverType;
  /** Shared instances of the owner, and the functions that hand them out. */
  instances: string[];
  /** What imports and re-exports rename it to. */
  aliases: string[];
  /** No other file defines the name. */
  isSole: boolean;
}

export interface Usage extends Reference {
  source: Source;
  confidence: number;
}

const MAX_USES_A_FILE = 60;

/** How a subclass runs its parent's constructor, in the languages that have a word for it. */
const SUPER_CALL = /\bsuper\((?!\)\.(?!__init__))|\bparent::__construct\(|: base\(/g;

/** Whether a type has every method of an interface, which Go and TypeScript satisfy without naming it. */
async function maySatisfy(
  sources: Sources,
  { source: home }: Target,
  type: ReceiverType,
  { source, definition }: Link,
) {
  const lacking = source.definitions
    .filter(
      ({ owner, kind, name }) =>
        owner === definition.name && kind === "function" && !home.text.includes(name),
    )
    .slice(0, 12);
  for (const { name } of lacking) if ((await membersOf(sources, type, name)).length === 0) return false;
  return true;
}

async function asTopLevel(sources: Sources, target: Target, source: Source, reference: Reference) {
  const { name, receiver } = reference;
  if (source.parsed === "none" && source.language) {
    return (isDistinctive(name) ? 0.8 : 0.4) * (receiver === undefined ? 1 : 0.6);
  }
  const module = await receiverModule(sources, source, reference);
  if (receiver !== undefined && !module) {
    // `export default { total }` makes a method of a function.
    const type = await receiverType(sources, source, reference);
    if (type.home?.path === target.source.path) return 0.9;
    const isOther = type.outside || (await membersOf(sources, type, name)).length > 0;
    return isDistinctive(name) && !isOther ? 0.45 : 0.1;
  }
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

async function asMemberOf(
  sources: Sources,
  target: Target,
  reach: Reach,
  usage: Omit<Usage, "confidence">,
  type: ReceiverType,
) {
  const { name, receiver, source } = usage;
  const { owners, instances, isSole } = reach;
  const [rival] = await membersOf(sources, type, name);
  if (target.gone && rival) return 0;
  if (type.lineage.includes(owners[0] ?? "")) return type.guessed ? GUESSED : 1;
  if (owners.includes(type.lineage[0] ?? "")) return 0.95;
  if (type.home?.path === target.source.path && !rival) return 0.9;
  // A sibling implementation's callers reach the same contract.
  const shared = type.links.filter(({ definition }) => owners.includes(definition.name));
  if ((await membersOf(sources, { ...type, links: shared }, name)).length > 0) return 0.6;
  const declarer = type.links.find(({ definition }) => definition.name === rival?.definition.owner);
  if (declarer?.definition.kind === "class") return 0;
  if (declarer) {
    if (!(await maySatisfy(sources, target, reach.type, declarer))) return 0.15;
    const alike = resemblance(declarer.definition.name, owners[0] ?? "");
    return (source.language?.modules === "go" ? 0.6 : 0.5) + 0.35 * alike;
  }
  if ([receiver, type.hint].some((word) => word && instances.includes(word))) return 0.85;
  if (type.outside && !isDistinctive(name) && type.hint !== owners[0]) return 0;
  const byName = likelihood(
    source,
    usage,
    type,
    owners.length > 0 ? owners : [stemOf(target.source.path)],
    isSole,
  );
  if (isSole || !isDistinctive(name)) return byName;
  // Another type has the method too, and older calls reach a new one only through a contract that it fulfils.
  return byName * (target.isNew && owners.length <= 1 && source.language?.modules !== "go" ? 0.2 : 0.8);
}

async function asMember(
  sources: Sources,
  target: Target,
  reach: Reach,
  source: Source,
  reference: Reference,
) {
  const { name, receiver, called } = reference;
  const chanceOn = (type: ReceiverType) => asMemberOf(sources, target, reach, { ...reference, source }, type);
  if (receiver === undefined && !hasImplicitReceiver(source)) {
    const isOwnName = source.imports.some(({ local }) => local === name) || namedIn(source, name).length > 0;
    if (!called || isOwnName) return 0;
    const object = await destructuredType(sources, source, reference);
    return object ? chanceOn(object) : isDistinctive(name) ? 0.5 : 0;
  }
  const module = await receiverModule(sources, source, reference);
  // Only in JavaScript can a module be an instance, or an import that leads nowhere be the repository's own.
  if (
    module &&
    (source.language?.modules !== "javascript" || (await linkExport(sources, module, name)).length > 0)
  )
    return 0;
  return chanceOn(await receiverType(sources, source, reference));
}

/** Where the subclasses of a class run its constructor. */
function superCalls(source: Source, name: string): Usage[] {
  return [...source.text.matchAll(SUPER_CALL)].flatMap(({ index }) => {
    const reference = referenceAt(source, name, index);
    const heir = definitionsAround(source, reference.line).findLast(({ kind }) => kind === "class");
    return heir?.supertypes.includes(name) ? [{ ...reference, called: true, source, confidence: 0.9 }] : [];
  });
}

/** The target's uses in a file, each with the chance that it really is one. */
export async function usagesIn(
  sources: Sources,
  target: Target,
  reach: Reach,
  source: Source,
): Promise<Usage[]> {
  const { name, scope, kind } = target.definition;
  const references = [...new Set([name, ...reach.aliases])]
    .filter((word) => word !== "default")
    .flatMap((word) => referencesTo(source, word))
    .filter(({ line }) => target.gone || !isImportLine(source, line))
    .slice(0, MAX_USES_A_FILE);
  const usages = references.map(async (reference) => ({
    ...reference,
    source,
    confidence: await (scope === "member"
      ? asMember(sources, target, reach, source, reference)
      : asTopLevel(sources, target, source, reference)),
  }));
  const found = (await Promise.all(usages)).filter(({ confidence }) => confidence > 0);
  return kind === "class" && found.length > 0 ? [...found, ...superCalls(source, name)] : found;
}
