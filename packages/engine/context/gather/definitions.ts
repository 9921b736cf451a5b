import { fileType } from "../../change/file-type.ts";
import type { Candidate } from "../candidate.ts";
import type { Link } from "../links/definers.ts";
import { linkReference } from "../links/member.ts";
import { commentStart, openingOf } from "../structure/boundaries.ts";
import { isImportLine, type Reference, referencesIn } from "../structure/references.ts";
import type { Sources } from "../structure/sources.ts";
import { type Edit, interleave } from "./edit.ts";

const OPENING_LINES = 20;
const LONGEST = 60;
const MAX_REFERENCES = { functions: 1000, methods: 400, other: 60 };
const MAX_LINKS = 4;

type Find = Pick<Candidate, "signal" | "strength" | "reason" | "serves" | "imported">;

/** A definition's opening and, at a lower strength, its comment and more of its body. */
export function definitionCandidates(
  { source, definition }: Omit<Link, "confidence">,
  find: Find,
): Candidate[] {
  const decorators = definition.nameLine - definition.startLine;
  const common = { ...find, source, continuesTo: definition.endLine };
  const opening = { ...common, ...openingOf(source, definition, OPENING_LINES + Math.min(decorators, 10)) };
  const startLine = commentStart(source, definition.startLine, 12);
  const { endLine } = definition.kind === "class" ? opening : openingOf(source, definition, LONGEST);
  if (startLine === opening.startLine && endLine === opening.endLine) return [opening];
  return [opening, { ...common, startLine, endLine, strength: find.strength * 0.3, lengthens: opening }];
}

/** Calling a class runs its constructor, which may lie far below its name. */
function constructorsOf(link: Link): Link[] {
  const { source, definition } = link;
  return source.definitions
    .filter(
      ({ owner, name }) =>
        owner === definition.name && (name === owner || source.language?.constructors?.includes(name)),
    )
    .slice(0, 2)
    .map((member) => ({ ...link, definition: member }));
}

const isTest = ({ file }: Edit) => fileType(file.path) === "test";

function usedBy(edit: Edit): Reference[] {
  const references = edit.added
    .flatMap((range) => referencesIn(edit.source, range))
    .filter(({ line }) => !isImportLine(edit.source, line));
  const distinct = new Map<string, Reference>();
  for (const reference of references) {
    const key = `${reference.receiver}.${reference.name}`;
    if (!distinct.get(key)?.called) distinct.set(key, reference);
  }
  // A plain lower-case word that is not imported is nearly always a local variable or a keyword.
  const isImported = (name: string | undefined) => edit.source.imports.some(({ local }) => local === name);
  const isOwn = (name: string) => edit.source.definitions.some((item) => item.name === name);
  return [...distinct.values()].filter(
    ({ called, name, receiver }) =>
      called ||
      isOwn(name) ||
      isImported(receiver ?? name) ||
      (receiver === undefined && /^[A-Z]/.test(name)),
  );
}

/** Definitions of what the added lines use. */
export async function gatherDefinitions(sources: Sources, edits: Edit[]): Promise<Candidate[]> {
  const uses = interleave(edits.map((edit) => usedBy(edit).map((reference) => ({ edit, reference }))));
  const calls = uses.filter(({ reference }) => reference.called);
  const chosen = [
    ...calls.filter(({ reference }) => reference.receiver === undefined).slice(0, MAX_REFERENCES.functions),
    ...calls.filter(({ reference }) => reference.receiver !== undefined).slice(0, MAX_REFERENCES.methods),
    ...uses.filter(({ reference }) => !reference.called).slice(0, MAX_REFERENCES.other),
  ];
  const found = chosen.map(async ({ edit, reference }) => {
    const links = (await linkReference(sources, edit.source, reference)).slice(0, MAX_LINKS);
    const constructors = reference.called ? links.flatMap(constructorsOf) : [];
    return [...links, ...constructors].flatMap((link) =>
      definitionCandidates(link, {
        signal: "symbolUsage",
        strength: link.confidence * (reference.called ? 1 : 0.45) * (isTest(edit) ? 0.7 : 1),
        reason: `defines ${reference.name}`,
        serves: [edit.file.path],
        imported: link.confidence === 1,
      }),
    );
  });
  return (await Promise.all(found)).flat();
}
