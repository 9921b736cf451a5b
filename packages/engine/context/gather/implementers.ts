import type { Candidate } from "../candidate.ts";
import { nearestFirst } from "../imports/proximity.ts";
import { interleave } from "../interleave.ts";
import { codeWith, definitionsIn, filesWhere, filesWith, type Link, namedIn } from "../links/definers.ts";
import { headerOf } from "../structure/boundaries.ts";
import { wordOffsets } from "../structure/references.ts";
import type { Sources } from "../structure/sources.ts";
import { definitionCandidates } from "./definitions.ts";
import type { Edit } from "./edit.ts";
import type { ChangedSymbol } from "./symbols.ts";

const MAX_SYMBOLS = 30;
const MAX_SEARCHED_FILES = 30;
const MAX_PARSED_FILES = 5;

const mayInherit = (text: string, type: string) =>
  wordOffsets(text, type).some((at) =>
    /\b(?:class|struct|interface|record|impl|implements|extends|include)\b[^{;=]*$/.test(
      text.slice(Math.max(0, at - 120), at),
    ),
  );

async function implementersOf(sources: Sources, { source, definition }: ChangedSymbol): Promise<Link[]> {
  const { name, owner, scope } = definition;
  const type = scope === "member" ? owner : name;
  const declared = source.definitions.find(
    (item) => item.name === type && item.kind !== "function" && item.kind !== "value",
  );
  if (!type || !declared) return [];
  const near = (word: string) => nearestFirst(codeWith(sources, word, source.path), source.path);
  // A Go type satisfies an interface without naming it.
  if (source.language?.modules === "go" && scope === "member" && declared.kind === "type") {
    const methods = await definitionsIn(
      sources,
      near(name).slice(0, MAX_SEARCHED_FILES),
      name,
      MAX_PARSED_FILES,
    );
    return methods.filter((link) => link.definition.scope === "member" && link.definition.owner !== owner);
  }

  // Every implementer must follow a change to an interface; only those that override it follow a class's method.
  const holders = new Set(filesWith(sources, name));
  const paths = near(type).filter(
    (path) => path !== source.path && (declared.kind === "type" || holders.has(path)),
  );
  const heirs = await filesWhere(sources, paths.slice(0, MAX_SEARCHED_FILES), (text) =>
    mayInherit(text, type),
  );
  const parsed = await Promise.all(heirs.slice(0, MAX_PARSED_FILES).map(sources.outlined));
  return [source, ...parsed].flatMap((other) =>
    (other?.definitions ?? [])
      .filter(({ supertypes }) => supertypes.includes(type))
      .flatMap((heir) => {
        const overrides = other
          ? namedIn(other, name).filter((link) => link.definition.owner === heir.name)
          : [];
        if (!other || overrides.length > 0 || (scope === "member" && declared.kind === "class"))
          return overrides;
        return [{ source: other, definition: { ...heir, ...headerOf(other, heir) }, confidence: 0.8 }];
      }),
  );
}

/** Types that extend or implement a changed one, and their versions of a changed method. */
export async function gatherImplementers(sources: Sources, edits: Edit[]): Promise<Candidate[]> {
  const symbols = interleave(edits.map(({ symbols }) => symbols)).slice(0, MAX_SYMBOLS);
  const found = symbols.map(async (symbol) => {
    const { name, owner, scope } = symbol.definition;
    return (await implementersOf(sources, symbol)).flatMap((link, rank) =>
      definitionCandidates(link, {
        signal: "symbolUsage",
        strength: (link.confidence * (symbol.impact === 1 ? 0.7 : 0.45)) / (1 + rank / 6),
        reason: `implements ${scope === "member" ? `${owner}.` : ""}${name}`,
        serves: [symbol.source.path],
      }),
    );
  });
  return (await Promise.all(found)).flat();
}
