import { fileType } from "../../change/file-type.ts";
import type { LineRange } from "../../text/lines.ts";
import type { Candidate } from "../candidate.ts";
import { interleave } from "../interleave.ts";
import type { Link } from "../links/definers.ts";
import { linkReference } from "../links/member.ts";
import { linkName } from "../links/name.ts";
import { commentStart, openingOf } from "../structure/boundaries.ts";
import { isImportLine, type Reference, referencesIn } from "../structure/references.ts";
import type { Sources } from "../structure/sources.ts";
import type { Edit } from "./edit.ts";

const OPENING_LINES = 20;
const MAX_REFERENCES = { functions: 1000, methods: 400, other: 60 };
const MAX_RANGES = 500;
const MAX_LINKS = 4;
const IN_TEST = 0.7;
/** Every line of a file that was moved and edited is new to its place, though the diff hides most of them. */
const IN_MOVED_FILE = 0.42;

type Find = Pick<Candidate, "signal" | "strength" | "reason" | "serves" | "imported">;

/** A definition's opening and, at a lower strength, its comment. The reviewer can ask for the rest. */
export function definitionCandidates(
  { source, definition }: Omit<Link, "confidence">,
  find: Find,
): Candidate[] {
  const decorators = definition.nameLine - definition.startLine;
  const common = { ...find, source, continuesTo: definition.endLine };
  const opening = { ...common, ...openingOf(source, definition, OPENING_LINES + Math.min(decorators, 10)) };
  const startLine = commentStart(source, definition.startLine, 12);
  if (startLine === opening.startLine) return [opening];
  return [opening, { ...opening, startLine, strength: find.strength * 0.3, lengthens: opening }];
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

/** `const warn = _warn`, or `const warn = (DEV ? _warn : noop) as typeof _warn`. */
const ALIAS = /^[\w$]+ = ([\w$]+);?$|\bas typeof ([\w$]+);?$/;

/** Calling a value that is another name for a function runs that function. */
async function aliasedBy(sources: Sources, { source, definition, confidence }: Link): Promise<Link[]> {
  if (definition.kind !== "value") return [];
  const text = source.text.slice(definition.nameOffset, source.lineOffsets[definition.endLine]);
  const name = ALIAS.exec(text.trimEnd())?.slice(1).find(Boolean);
  const links = name ? await linkName(sources, source, name) : [];
  return links.map((link) => ({ ...link, confidence: link.confidence * confidence }));
}

const isTest = ({ file }: Edit) => fileType(file.path) === "test";

function usedIn(edit: Edit, ranges: LineRange[]): Reference[] {
  const references = ranges
    .slice(0, MAX_RANGES)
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
  const usesOf = (edit: Edit, ranges: LineRange[], weight: number) =>
    usedIn(edit, ranges).map((reference) => ({
      edit,
      reference,
      weight: weight * (isTest(edit) ? IN_TEST : 1),
    }));
  const moved = edits.filter(
    (edit) => edit.file.status === "renamed" && edit.added.length > 0 && !isTest(edit),
  );
  const uses = [
    ...interleave(edits.map((edit) => usesOf(edit, edit.added, 1))),
    ...moved.flatMap((edit) =>
      usesOf(edit, [{ startLine: 1, endLine: edit.source.lines.length }], IN_MOVED_FILE),
    ),
  ];
  const calls = uses.filter(({ reference }) => reference.called);
  const chosen = [
    ...calls.filter(({ reference }) => reference.receiver === undefined).slice(0, MAX_REFERENCES.functions),
    ...calls.filter(({ reference }) => reference.receiver !== undefined).slice(0, MAX_REFERENCES.methods),
    ...uses.filter(({ reference }) => !reference.called).slice(0, MAX_REFERENCES.other),
  ];
  const found = chosen.map(async ({ edit, reference, weight }) => {
    const links = (await linkReference(sources, edit.source, reference)).slice(0, MAX_LINKS);
    if (reference.called)
      links.push(...(await Promise.all(links.map((link) => aliasedBy(sources, link)))).flat());
    const constructors = reference.called ? links.flatMap(constructorsOf) : [];
    return [...links, ...constructors].flatMap((link) =>
      definitionCandidates(link, {
        signal: "symbolUsage",
        strength: link.confidence * (reference.called ? 1 : 0.33) * weight,
        reason: `defines ${reference.name}`,
        serves: [edit.file.path],
        imported: link.confidence === 1,
      }),
    );
  });
  return (await Promise.all(found)).flat();
}
