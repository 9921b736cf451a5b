import { folderOf } from "../../text/paths.ts";
import { interleave } from "../interleave.ts";
import {
  definitionsAround,
  lineAt,
  type Reference,
  receiverBefore,
  referenceAt,
  wordOffsets,
} from "../structure/references.ts";
import type { Source } from "../structure/source.ts";
import type { Sources } from "../structure/sources.ts";
import { definitionsIn, filesWith, type Link, namedIn } from "./definers.ts";
import { linkExport, linkName, moduleNamed, receiverModule } from "./name.ts";
import { clueAbout, clueAboutResult, type PlacedClue, SELF, valueAt } from "./receiver.ts";

/** `outside`: the language's own or another package's. An empty `lineage`: not known. */
export interface ReceiverType {
  outside: boolean;
  /** The type's name, then those of its supertypes. */
  lineage: string[];
  /** The definitions of as many of them as were found. */
  links: Link[];
  /** A name that hints at the type when it is not known. */
  hint?: string | undefined;
  /** The file that builds the value, when no class or interface declares its members. */
  home?: Source | undefined;
  /** Only the class whose static member gave the value, which is its type if that is a singleton's accessor. */
  guessed?: boolean;
  /** The type of what a collection holds. */
  element?: (() => Promise<ReceiverType>) | undefined;
}

const MAX_DEPTH = 3;
/** Assignments, fields and calls followed on the way to a type. */
const MAX_STEPS = 12;
/** In these languages a type's methods may lie in other files than the type. */
const SPREADS_METHODS = ["go", "rust", "csharp", "ruby"];
/** Methods that give one element of a collection. */
const PICKS = /^(?:get|find|at|pop|shift|first|last|First|FirstOrDefault)$/;
/** Methods that give what a lock, a lazy value or a result wraps. */
const UNWRAPS = /^(?:unwrap|expect|lock|clone|as_ref|get_or_init|await|Value)$/;
export const UNKNOWN: ReceiverType = { outside: false, lineage: [], links: [] };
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

/** A file may define or import a `Headers` or a `Buffer` of the repository's own. */
async function namesakeOfBuiltIn(sources: Sources, source: Source, type: string): Promise<Link[]> {
  const isImported = source.imports.some(({ local }) => local === type);
  const links = isImported ? await linkName(sources, source, type) : namedIn(source, type);
  return links.filter((link) => isType(link) && link.confidence === 1);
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
async function withSupertypes(sources: Sources, links: Link[], depth = 0): Promise<ReceiverType> {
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
    // The nearest declaration of a member wins, as among the types that a Go struct embeds.
    links: [first, ...interleave(parents.map((parent) => parent.links))],
  };
}

async function declaredBy(sources: Sources, { source, definition }: Link, name: string): Promise<Link[]> {
  const isOwn = (link: Link) => link.definition.owner === definition.name;
  const beside = namedIn(source, name).filter(isOwn);
  const modules = source.language?.modules ?? "";
  if (beside.length > 0 || !SPREADS_METHODS.includes(modules)) return beside;
  const acquainted = new Set(filesWith(sources, definition.name));
  const paths = filesWith(sources, name).filter(
    (path) => acquainted.has(path) && (modules !== "go" || folderOf(path) === folderOf(source.path)),
  );
  return definitionsIn(sources, paths, name, 2, isOwn);
}

/** The members of this name that a type declares or inherits. */
export async function membersOf(sources: Sources, { links }: ReceiverType, name: string): Promise<Link[]> {
  for (const link of links) {
    const members = await declaredBy(sources, link, name);
    if (members.length > 0) return members;
  }
  return [];
}

const isKnown = ({ outside, lineage }: ReceiverType) => outside || lineage.length > 0;

/** A function's, field's or variable's own declaration gives the type of its value. */
export async function typeOfLinks(sources: Sources, links: Link[], depth = 0): Promise<ReceiverType> {
  const [link] = links;
  if (!link || isType(link)) return withSupertypes(sources, links);
  const { source, definition } = link;
  const clue =
    definition.kind === "function"
      ? clueAboutResult(source, definition)
      : clueAbout(source, definition.name, definition.nameOffset + 1);
  const type = clue ? await typeOfClue(sources, source, clue, depth + 1) : UNKNOWN;
  return isKnown(type) ? type : { ...type, home: type.home ?? source };
}

async function typeOfField(sources: Sources, outer: ReceiverType, name: string, depth: number) {
  if (outer.element && PICKS.test(name)) return outer.element();
  // Go names an embedded field after its type.
  const embedded = outer.links.slice(1).filter(({ definition }) => definition.name === name);
  const links = [...embedded, ...(await membersOf(sources, outer, name))];
  if (links.length > 0) return typeOfLinks(sources, links, depth);
  if (UNWRAPS.test(name)) return outer;
  // A field that only a constructor declares, or a key of an object that a function builds.
  const places = outer.links.map(({ source, definition }) => ({ source, line: definition.endLine }));
  for (const { source, line } of outer.home ? [{ source: outer.home, line: Infinity }] : places) {
    const clue = clueAbout(source, name, source.lineOffsets[line] ?? Infinity);
    if (clue) return typeOfClue(sources, source, clue, depth + 1);
  }
  return UNKNOWN;
}

export async function typeOfClue(
  sources: Sources,
  source: Source,
  clue: PlacedClue,
  depth = 0,
): Promise<ReceiverType> {
  const { builtIn, element, each, keys, origin, type, offset } = clue;
  if (depth > MAX_STEPS) return UNKNOWN;
  const key = keys?.at(-1);
  if (key || each) {
    const outer = key ? { keys: keys?.slice(0, -1) } : { each: false };
    const whole = await typeOfClue(sources, source, { ...clue, ...outer }, depth + 1);
    return key ? typeOfField(sources, whole, key, depth + 1) : (whole.element?.() ?? UNKNOWN);
  }
  if (builtIn) {
    const own = type ? await namesakeOfBuiltIn(sources, source, type) : [];
    return {
      ...(own.length > 0 ? await withSupertypes(sources, own) : OUTSIDE),
      element: element && (() => typeOfClue(sources, source, { ...element, offset }, depth + 1)),
    };
  }
  if (!type) return origin ? typeOfValue(sources, source, origin, depth + 1) : UNKNOWN;
  if (SELF.test(type)) return ownType(sources, source, lineAt(source, offset));
  const isForeign = (await moduleNamed(sources, source, clue.module ?? type))?.length === 0;
  if (isForeign) return { ...OUTSIDE, hint: type };
  const links = await linkType(sources, source, type, clue.module);
  return links.length > 0 ? withSupertypes(sources, links) : { ...UNKNOWN, lineage: [type] };
}

async function typeOfMember(sources: Sources, source: Source, value: Reference, depth: number) {
  const module = await receiverModule(sources, source, value);
  if (module?.length === 0) return OUTSIDE;
  if (module) return typeOfLinks(sources, await linkExport(sources, module, value.name), depth);
  const outer = await receiverType(sources, source, value, depth + 1);
  if (value.name === "new") return outer;
  const type = await typeOfField(sources, outer, value.name, depth);
  const isStatic = outer.links[0]?.definition.name === value.receiver;
  return isKnown(type) || !isStatic ? type : { ...outer, guessed: true };
}

async function typeOfName(sources: Sources, source: Source, value: Reference, depth: number) {
  const { name, receiver, offset, called } = value;
  const isImported = receiver === undefined && source.imports.some(({ local }) => local === name);
  const module = isImported ? await moduleNamed(sources, source, name) : undefined;
  if (module?.length === 0) return OUTSIDE;
  // A CommonJS module can be an instance: `module.exports = new Store()`.
  const home = module?.[0] ? await sources.outlined(module[0]) : undefined;
  const exported = home && clueAbout(home, "exports", Infinity);
  if (home) return { ...(exported ? await typeOfClue(sources, home, exported, depth) : UNKNOWN), home };

  const clue = isImported || /^[A-Z]/.test(name) ? undefined : clueAbout(source, name, offset);
  if (clue) return typeOfClue(sources, source, clue, depth);
  // In Go, a variable of the package may be declared in any of its files.
  const mayBeShared = isImported || called || /^[A-Z]/.test(name) || source.language?.modules === "go";
  return mayBeShared ? typeOfLinks(sources, await linkName(sources, source, name), depth) : UNKNOWN;
}

async function typeOfValue(
  sources: Sources,
  source: Source,
  value: Reference,
  depth: number,
): Promise<ReceiverType> {
  const { name, receiver, line } = value;
  if (depth > MAX_STEPS) return UNKNOWN;
  // A variable may well be called `parent` or `base`.
  const isKeyword =
    !/^(?:base|parent)$/.test(name) || ["csharp", "php"].includes(source.language?.modules ?? "");
  if (SELF.test(name) && isKeyword && receiver === undefined) return ownType(sources, source, line);
  let type = receiver === undefined ? UNKNOWN : await typeOfMember(sources, source, value, depth);
  // Another object's field has nothing to do with a variable here of the same name.
  if (!isKnown(type) && !type.home && (receiver === undefined || SELF.test(receiver)))
    type = await typeOfName(sources, source, value, depth + 1);
  return isKnown(type) ? type : { ...type, hint: type.hint ?? name };
}

async function ownType(sources: Sources, source: Source, line: number): Promise<ReceiverType> {
  const type = definitionsAround(source, line).findLast(({ scope }) => scope === "member")?.owner;
  return SELF.test(type ?? "") ? UNKNOWN : typeOfClue(sources, source, { offset: 0, type });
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
  if (receiver === "") {
    const clue = source.text[receiverOffset] === "(" ? valueAt(source, receiverOffset) : undefined;
    return clue ? typeOfClue(sources, source, { ...clue, offset: receiverOffset }, depth + 1) : UNKNOWN;
  }
  const type = await typeOfValue(sources, source, referenceAt(source, receiver, receiverOffset), depth);
  return source.text[receiverOffset + receiver.length] === "[" ? (type.element?.() ?? UNKNOWN) : type;
}
