import { indentOf } from "../structure/indentation.ts";
import type { Reference } from "../structure/references.ts";
import type { Source } from "../structure/source.ts";
import type { Sources } from "../structure/sources.ts";
import type { Link } from "./definers.ts";
import { linkExport, linkName, moduleNamed } from "./name.ts";
import { type Clue, clueAbout, receiverClue } from "./receiver.ts";

/** `outside`: the language's own or another package's. An empty `lineage`: not known. */
export interface ReceiverType {
  outside: boolean;
  /** The type's name, then those of its supertypes. */
  lineage: string[];
  /** The definitions of as many of them as were found. */
  links: Link[];
  /** A name that hints at the type when it is not known. */
  hint?: string | undefined;
}

const MAX_DEPTH = 3;
const UNKNOWN: ReceiverType = { outside: false, lineage: [], links: [] };
const OUTSIDE: ReceiverType = { ...UNKNOWN, outside: true };

const isType = ({ definition: { kind } }: Link) => kind === "class" || kind === "type";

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
      withSupertypes(sources, (await linkName(sources, source, name)).filter(isType), depth + 1),
    ),
  );
  return {
    outside: false,
    lineage: [definition.name, ...names, ...parents.flatMap(({ lineage }) => lineage)],
    links: [first, ...parents.flatMap((parent) => parent.links)],
  };
}

async function follow(
  sources: Sources,
  source: Source,
  clue: Clue | undefined,
  depth: number,
): Promise<ReceiverType> {
  const name = clue?.type ?? clue?.origin;
  if (clue?.builtIn) return OUTSIDE;
  if (!clue || !name) return UNKNOWN;
  const module = clue.module ? await moduleNamed(sources, source, clue.module) : undefined;
  if ((module ?? (await moduleNamed(sources, source, name)))?.length === 0) return OUTSIDE;
  const links = module
    ? await linkExport(sources, module, name, source.path)
    : await linkName(sources, source, name);
  const [link] = links;
  if (link && isType(link)) return withSupertypes(sources, links);

  // A function's or variable's own declaration names the type of its value.
  if (link && depth < MAX_DEPTH && indentOf(link.source.lines[link.definition.nameLine - 1]) === 0) {
    const next = clueAbout(link.source, link.definition.name, link.definition.nameOffset + 1);
    const type = await follow(sources, link.source, next, depth + 1);
    if (type.outside || type.lineage.length > 0) return type;
  }
  return clue.type ? { ...UNKNOWN, lineage: [clue.type] } : { ...UNKNOWN, hint: name };
}

export function receiverType(sources: Sources, source: Source, reference: Reference): Promise<ReceiverType> {
  const { receiver, offset } = reference;
  const isImported = source.imports.some(({ local }) => local === receiver);
  return follow(
    sources,
    source,
    isImported ? { offset, origin: receiver } : receiverClue(source, reference),
    0,
  );
}
