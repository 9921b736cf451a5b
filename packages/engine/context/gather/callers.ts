import type { Candidate } from "../candidate.ts";
import { neighbourhoodOf } from "../imports/neighbourhood.ts";
import { interleave } from "../interleave.ts";
import { filesWhere } from "../links/definers.ts";
import { ownersOf, possibleUsers, type Usage, usageFinder } from "../links/usages.ts";
import { isDistinctive, resemblance } from "../links/words.ts";
import { linesAround, openingOf } from "../structure/boundaries.ts";
import { blockEnd } from "../structure/indentation.ts";
import { receiverBefore, wordOffsets } from "../structure/references.ts";
import { type Sources, withinBytes } from "../structure/sources.ts";
import type { Edit } from "./edit.ts";
import type { ChangedSymbol } from "./symbols.ts";

const SURE = 0.65;
const MAX_SYMBOLS = 120;
/** For each symbol: callers can break, whereas the users of a type or value mostly show how it is used. */
const MAX_FILES = { called: 200, unhinted: 16, other: 4 };
const MAX_READ_BYTES = 8_000_000;
/** Files past this are skimmed. */
const MAX_PARSED_BYTES = 1_000_000;

interface Search {
  symbol: ChangedSymbol;
  owners: string[];
  paths: string[];
  serves: string[];
}

const isCallable = ({ gone, definition: { kind } }: ChangedSymbol) =>
  gone || kind === "function" || kind === "class";

/** Spares parsing the many files that only import a name or use it as a type. */
const mayCall = (name: string, text: string) =>
  wordOffsets(text, name).some(
    (at) => /^[.<>:]|[(<`?!]$/.test(`${text[at - 1]}${text[at + name.length]}`) || text.endsWith("new ", at),
  );

async function likelyUsers(sources: Sources, { symbol, owners }: Search, paths: string[]): Promise<string[]> {
  const { name, scope } = symbol.definition;
  const isImportedOtherwise = (text: string) =>
    scope === "top" && (text.includes(`${name} as `) || !text.includes(name));
  const callers = await filesWhere(
    sources,
    paths,
    (text) => mayCall(name, text) || isImportedOtherwise(text),
  );
  if (scope !== "member")
    return [...new Set([...callers, ...paths.slice(0, symbol.gone ? undefined : MAX_FILES.other)])];
  // A Go method is called through interfaces that nothing ties to its type.
  if (isDistinctive(name) || symbol.source.language?.modules === "go") return callers;

  // Most calls of a method such as `get` are some other type's: begin with files that hint at this one.
  const hintsAtOwner = (text: string) =>
    owners.some((owner) => text.includes(owner)) ||
    wordOffsets(text, name).some((at) => {
      const { receiver = "" } = receiverBefore(text, at);
      return owners.some((owner) => resemblance(receiver, owner) > 0);
    });
  const hinting = await filesWhere(sources, callers, hintsAtOwner);
  return [...new Set([...hinting, ...callers.slice(0, owners.length > 0 ? MAX_FILES.unhinted : 2)])];
}

/** The reviewer reads the reason, so it claims no more than is known. */
function verbFor({ called, confidence }: Usage, gone: boolean): string {
  const verb = gone ? "still use" : called ? "call" : "use";
  return confidence < SURE ? `may ${verb}` : `${verb}s`;
}

function candidatesFor(symbol: ChangedSymbol, serves: string[], usages: Usage[]): Candidate[] {
  const { name } = symbol.definition;
  const strengthOf = ({ confidence, called }: Usage) =>
    confidence * symbol.impact * (called || symbol.gone ? 1 : 0.4);
  const byFile = [...new Set(usages.map(({ source }) => source))].map((source) =>
    usages.filter((usage) => usage.source === source).sort((a, b) => strengthOf(b) - strengthOf(a)),
  );
  let [calls, others] = [0, 0];
  return interleave(byFile)
    .sort((a, b) => strengthOf(b) - strengthOf(a))
    .flatMap((usage) => {
      const { source, line, called } = usage;
      // The hundredth caller says less than the first, and the tenth mention of a type next to nothing.
      const novelty = called || symbol.gone ? 1 / (1 + calls++ / 60) : 1 / (1 + others++ / 4);
      const site: Candidate = {
        source,
        ...linesAround(source, line, 2),
        signal: "symbolUsage",
        strength: strengthOf(usage) * novelty,
        reason: `${verbFor(usage, symbol.gone)} ${name}`,
        serves,
        imported: usage.confidence === 1,
      };
      const statement = { startLine: line, endLine: blockEnd(source.lines, line, 40) };
      const { endLine } = openingOf(source, statement, 12);
      if (!called || endLine <= site.endLine) return [site];
      return [site, { ...site, endLine, strength: site.strength * 0.35, lengthens: site }];
    });
}

/** Where the changed, renamed and removed definitions are used. */
export async function gatherCallers(sources: Sources, edits: Edit[]): Promise<Candidate[]> {
  const symbols = interleave(edits.map(({ symbols, file }) => symbols.map((symbol) => ({ symbol, file }))));
  const searches = await Promise.all(
    symbols.slice(0, MAX_SYMBOLS).map(async ({ symbol, file }): Promise<Search> => {
      const owners = await ownersOf(sources, symbol);
      // Nothing far away can be waiting for a new file's definitions.
      const mayReach = file.status === "added" ? neighbourhoodOf(sources.snapshot, file.path) : () => true;
      const paths = possibleUsers(sources, symbol, owners)
        .filter(mayReach)
        .slice(0, MAX_FILES[isCallable(symbol) ? "called" : "other"]);
      return { symbol, owners, paths, serves: [file.path] };
    }),
  );
  const readable = withinBytes(sources, interleave(searches.map(({ paths }) => paths)), MAX_READ_BYTES);
  const users = await Promise.all(
    searches.map((search) =>
      likelyUsers(
        sources,
        search,
        search.paths.filter((path) => readable.has(path)),
      ),
    ),
  );
  const changed = new Map(edits.map(({ source }) => [source.path, source]));
  const parseable = withinBytes(
    sources,
    interleave(users).filter((path) => !changed.has(path)),
    MAX_PARSED_BYTES,
  );
  const open = (path: string) =>
    changed.get(path) ?? (parseable.has(path) ? sources.outlined : sources.skimmed)(path);

  const found = searches.map(async ({ symbol, owners, serves }, at) => {
    const find = usageFinder(sources, symbol, owners);
    const usages = (users[at] ?? []).map(async (path) => {
      const source = await open(path);
      return source ? find(source) : [];
    });
    return candidatesFor(symbol, serves, (await Promise.all(usages)).flat());
  });
  return (await Promise.all(found)).flat();
}
