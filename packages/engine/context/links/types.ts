import {
  definitionsAround,
  type Reference,
  receiverBefore,
  referenceAt,
  wordOffsets,
} from "../structure/references.ts";
import type { Source } from "../structure/source.ts";
import type { Sources } from "../structure/sources.ts";
import { type Link, namedIn } from "./definers.ts";
import { linkExport, linkName, moduleNamed, receiverModule } from "./name.ts";
import { type Clue, clueAbout } from "./receiver.ts";

/** `outside`: the language's own or another package's. An empty `lineage`: not known. */
export interface ReceiverType {
  outside: boolean;
  /** The type's name, then those of its supertypes. */
  lineage: string[];
  /** The definitions of as many of them as were found. */
  links: Link[];
  /** A name that hints at the type when it is not known. */
  hint?: string | undefined;
  /** The function that made the value, when that declares no type. */
  factory?: Link | undefined;
}

const MAX_DEPTH = 3;
/** Assignments, fields and calls followed on the way to a type. */
const MAX_STEPS = 6;
const SELF = /^(?:\$?this|self|Self|cls|static|super|base|parent)$/;
const UNKNOWN: ReceiverType = { outside: false, lineage: [], links: [] };
const OUTSIDE: ReceiverType = { ...UNKNOWN, outside: true };

const isType = ({ definition: { kind } }: Link) => kind === "class" || kind === "type";

async function linkType(
  sources: Sources,
  source: Source,
  type: string,
  qualifier: string | undefined,
): Promise<Link[]> {
  const module = qualifier ? await moduleNamed(sources, source, qualifier) : undefined;
  return (await (module ? linkExport(sources, module, type) : linkName(sources, source, type))).filter(
    isType,
  );
}

/** `logging`, for a type that extends or embeds `logging.Logger`. */
function qualifierOf(
  { source, definition: { nameOffset, endLine } }: Link,
  supertype: string,
): string | undefined {
  const text = source.text.slice(
    nameOffset + 1,
    Math.min(nameOffset + 2000, source.lineOffsets[endLine] ?? Infinity),
  );
  const [at] = wordOffsets(text, supertype);
  return at === undefined ? undefined : receiverBefore(text, at).receiver;
}

/** A type followed by its supertypes, as far as the repository defines them. */
export async function withSupertypes(sources: Sources, links: Link[], depth = 0): Promise<ReceiverType> {
  const [first] = links;
  if (!first) return UNKNOWN;
  const { source, definition } = first;
  const extensions = source.definitions.filter(
    ({ name, kind }) => kind === "extension" && name === definition.name,
  );
  const names = [definition, ...extensions].flatMap(({ supertypes }) => supertypes).slice(0, 6);
  const parents = await Promise.all(
    (depth < MAX_DEPTH ? names : []).map(async (name) =>
      withSupertypes(sources, await linkType(sources, source, name, qualifierOf(first, name)), depth + 1),
    ),
  );
  return {
    outside: false,
    lineage: [definition.name, ...names, ...parents.flatMap(({ lineage }) => lineage)],
    links: [first, ...parents.flatMap((parent) => parent.links)],
  };
}

/** The members of this name that a type declares or inherits, as far as they share a file with it. */
export function membersOf({ links }: ReceiverType, name: string): Link[] {
  const declared = links.map(({ source, definition }) =>
    namedIn(source, name).filter((link) => link.definition.owner === definition.name),
  );
  return declared.find((members) => members.length > 0) ?? [];
}

const isKnown = ({ outside, lineage }: ReceiverType) => outside || lineage.length > 0;

/** A function's, field's or variable's own declaration gives the type of its value. */
async function typeOfLinks(sources: Sources, links: Link[], depth: number): Promise<ReceiverType> {
  const [link] = links;
  if (!link || isType(link)) return withSupertypes(sources, links);
  const { name, nameOffset } = link.definition;
  const clue = clueAbout(link.source, name, nameOffset + 1);
  const type =
    clue?.offset === nameOffset ? await typeOfClue(sources, link.source, clue, depth + 1) : UNKNOWN;
  return isKnown(type) || link.definition.kind !== "function" ? type : { ...type, factory: link };
}

async function typeOfClue(
  sources: Sources,
  source: Source,
  clue: Clue,
  depth: number,
): Promise<ReceiverType> {
  const { builtIn, origin, type } = clue;
  if (builtIn) return OUTSIDE;
  if (!type) return origin ? typeOfValue(sources, source, origin, depth + 1) : UNKNOWN;
  if ((await moduleNamed(sources, source, clue.module ?? type))?.length === 0) return OUTSIDE;
  const links = await linkType(sources, source, type, clue.module);
  return links.length > 0 ? withSupertypes(sources, links) : { ...UNKNOWN, lineage: [type] };
}

async function typeOfValue(
  sources: Sources,
  source: Source,
  value: Reference,
  depth: number,
): Promise<ReceiverType> {
  const { name, receiver, offset, line } = value;
  if (depth > MAX_STEPS) return UNKNOWN;
  if (SELF.test(name)) return ownType(sources, source, line);
  if (name === "new" && receiver) return receiverType(sources, source, value, depth + 1);
  let type = UNKNOWN;
  if (receiver !== undefined) {
    const module = await receiverModule(sources, source, value);
    if (module?.length === 0) return OUTSIDE;
    const outer = module ? UNKNOWN : await receiverType(sources, source, value, depth + 1);
    // Go names an embedded field after its type.
    const embedded = outer.links.slice(1).filter(({ definition }) => definition.name === name);
    const links = module ? await linkExport(sources, module, name) : [...embedded, ...membersOf(outer, name)];
    type = await typeOfLinks(sources, links, depth);
  }
  // Another object's field has nothing to do with a variable here of the same name.
  if (!isKnown(type) && (receiver === undefined || SELF.test(receiver))) {
    const isImported = receiver === undefined && source.imports.some(({ local }) => local === name);
    const clue = isImported || /^[A-Z]/.test(name) ? undefined : clueAbout(source, name, offset);
    if (clue) type = await typeOfClue(sources, source, clue, depth);
    else if (isImported && (await moduleNamed(sources, source, name))?.length === 0) return OUTSIDE;
    else if (isImported || value.called || /^[A-Z]/.test(name)) {
      type = await typeOfLinks(sources, await linkName(sources, source, name), depth);
    }
  }
  return isKnown(type) ? type : { ...type, hint: type.hint ?? name };
}

function ownType(sources: Sources, source: Source, line: number): Promise<ReceiverType> {
  const type = definitionsAround(source, line).findLast(({ scope }) => scope === "member")?.owner;
  return typeOfClue(sources, source, { offset: 0, type }, 0);
}

/** Read from declarations, with no type checker: enough to tell most methods of one name apart. */
export async function receiverType(
  sources: Sources,
  source: Source,
  reference: Reference,
  depth = 0,
): Promise<ReceiverType> {
  const { receiver, receiverOffset, line } = reference;
  if (receiver === undefined) return ownType(sources, source, line);
  // An element's type is not its collection's.
  if (receiver === "" || source.text[receiverOffset + receiver.length] === "[") return UNKNOWN;
  return typeOfValue(sources, source, referenceAt(source, receiver, receiverOffset), depth);
}
