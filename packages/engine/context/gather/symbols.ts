import type { ChangedFile } from "../../change/change.ts";
import { fileType } from "../../change/file-type.ts";
import { linesOf } from "../../change/hunks.ts";
import { memoized } from "../../text/memoized.ts";
import { mayDefineAt } from "../links/definers.ts";
import type { Target } from "../links/usages.ts";
import { headerOf } from "../structure/boundaries.ts";
import { indentOf } from "../structure/indentation.ts";
import { definitionsAround, IDENTIFIER, referencesTo, wordOffsets } from "../structure/references.ts";
import type { Source } from "../structure/source.ts";
import type { Sources } from "../structure/sources.ts";
import type { Definition } from "../structure/structure.ts";

export interface ChangedSymbol extends Target {
  /** From 0 to 1: how likely the change is to affect its users. */
  impact: number;
}

const IMPACT = { gone: 1, header: 1, body: 0.9, state: 0.75 };
const MAX_LINES = 3000;

const keyOf = ({ owner, name }: Definition) => `${owner}.${name}`;

/** A function that its enclosing function hands out, as a hook or a factory does, is a method of the result. */
function asReturned(source: Source, definition: Definition, outer: Definition | undefined): Definition {
  if (definition.scope !== "local" || outer?.kind !== "function") return definition;
  const body = source.lines.slice(definition.endLine, outer.endLine).join("\n");
  const returned = /\breturn \{[^{}]*\}[^{}]*\}?\)?;?$/.exec(body.slice(-2000))?.[0] ?? "";
  return wordOffsets(returned, definition.name).length > 0 ? { ...definition, scope: "member" } : definition;
}

/** What other code can name, of the definitions around a line, and how much a change there touches each. */
function affectedAt(source: Source, line: number, since: number): [Definition, number][] {
  const around = definitionsAround(source, line)
    .map((item, at, all) => (at === 1 ? asReturned(source, item, all[0]) : item))
    .filter((item) => item.scope !== "local" && item.startLine <= since);
  const inner = around.at(-1);
  return around.flatMap((definition): [Definition, number][] => {
    const { name, kind, owner, scope } = definition;
    const impact =
      line <= definition.nameLine + 8 && line <= headerOf(source, definition).endLine
        ? IMPACT.header
        : IMPACT.body;
    if (scope === "member" && (name === owner || source.language?.constructors?.includes(name))) {
      return around
        .filter((item) => item.name === owner && item.kind === "class")
        .map((item) => [item, impact]);
    }
    if (kind === "function" || definition === inner)
      return kind === "extension" ? [] : [[definition, impact]];
    // A type changes with its fields, but not with the body of each method.
    return around.some((item) => item.kind === "function") ? [] : [[definition, IMPACT.state]];
  });
}

async function goneSymbols(sources: Sources, file: ChangedFile, source: Source): Promise<ChangedSymbol[]> {
  const names = new Set(source.definitions.map(({ name }) => name));
  // Parsing the old side is spared when the removed lines declare only variables that the new side still has.
  const isStillUsed = memoized((name: string) =>
    referencesTo(source, name).some(({ receiver }) => receiver === undefined),
  );
  const mayDropDefinition = linesOf(file.hunks, "removed").some(
    ({ text }) =>
      indentOf(text) <= 8 &&
      [...text.slice(0, 200).matchAll(IDENTIFIER)].some(
        ({ 0: name, index }) =>
          !names.has(name) && mayDefineAt(text, index, name) && (indentOf(text) === 0 || !isStillUsed(name)),
      ),
  );
  const moved = file.path !== file.oldPath;
  if (!mayDropDefinition && !moved) return [];
  const old = await sources.oldSide(file);
  const kept = new Set(source.definitions.map(keyOf));
  return old.definitions
    .filter((item) => item.scope !== "local" && (!kept.has(keyOf(item)) || (moved && item.scope === "top")))
    .map((definition) => ({ source: old, definition, gone: true, impact: IMPACT.gone }));
}

/** The definitions that the change edits, adds, renames or removes. */
export async function changedSymbols(
  sources: Sources,
  file: ChangedFile,
  source: Source,
): Promise<ChangedSymbol[]> {
  const symbols = new Map<string, ChangedSymbol>();
  const isNew = memoized((name: string) => !file.oldLines.some((line) => line.includes(name)));
  const changed = file.hunks.flatMap(({ lines }) =>
    lines.filter(({ kind, text }) => kind !== "context" && text.trim()),
  );
  for (const { kind, newLine } of changed.slice(0, MAX_LINES)) {
    // A removed line lay before `newLine`, so a definition that starts there did not hold it.
    for (const [definition, impact] of affectedAt(
      source,
      newLine,
      kind === "removed" ? newLine - 1 : newLine,
    )) {
      if (impact > (symbols.get(keyOf(definition))?.impact ?? 0)) {
        symbols.set(keyOf(definition), {
          source,
          definition,
          gone: false,
          isNew: isNew(definition.name),
          impact,
        });
      }
    }
  }
  const rank = ({ impact, definition }: ChangedSymbol) => impact + (definition.kind === "function" ? 1 : 0);
  // Of a test, other files use at most the helpers that it exports.
  const isUsable = ({ definition, source: home }: ChangedSymbol) =>
    fileType(file.path) !== "test" ||
    (!/^test/i.test(definition.owner ?? definition.name) &&
      home.exports.some(({ local }) => local === (definition.owner ?? definition.name)));
  return [...(await goneSymbols(sources, file, source)), ...symbols.values()]
    .filter(isUsable)
    .sort((a, b) => rank(b) - rank(a));
}
