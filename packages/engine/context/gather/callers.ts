import type { Candidate } from "../candidate.ts";
import { filesWhere } from "../links/definers.ts";
import { possibleUsers, type Usage, usageFinder } from "../links/usages.ts";
import { linesAround, openingOf } from "../structure/boundaries.ts";
import { blockEnd } from "../structure/indentation.ts";
import { wordOffsets } from "../structure/references.ts";
import { type Sources, withinBytes } from "../structure/sources.ts";
import { type Edit, interleave } from "./edit.ts";
import type { ChangedSymbol } from "./symbols.ts";

const MAX_SYMBOLS = 120;
/** For each symbol: callers can break, whereas the users of a type or value mostly show how it is used. */
const MAX_FILES = { called: 200, other: 4 };
const MAX_READ_BYTES = 8_000_000;
/** Files past this are skimmed. */
const MAX_PARSED_BYTES = 1_200_000;

const isCallable = ({ gone, definition: { kind } }: ChangedSymbol) =>
  gone || kind === "function" || kind === "class";

/** Spares parsing the many files that only import a name or use it as a type. */
const mayCall = (name: string, text: string) =>
  wordOffsets(text, name).some(
    (at) => /^[.<>:]|[(<`?!]$/.test(`${text[at - 1]}${text[at + name.length]}`) || text.endsWith("new ", at),
  );

async function likelyUsers(sources: Sources, symbol: ChangedSymbol, paths: string[]): Promise<string[]> {
  const { name, scope } = symbol.definition;
  const isImportedOtherwise = (text: string) =>
    scope === "top" && (text.includes(`${name} as `) || !text.includes(name));
  const callers = await filesWhere(
    sources,
    paths,
    (text) => mayCall(name, text) || isImportedOtherwise(text),
  );
  const others = scope === "member" ? [] : paths.slice(0, symbol.gone ? undefined : MAX_FILES.other);
  return [...new Set([...callers, ...others])];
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
        reason: symbol.gone ? `still uses ${name}` : `${called ? "calls" : "uses"} ${name}`,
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
  const searches = interleave(edits.map(({ symbols, file }) => symbols.map((symbol) => ({ symbol, file }))))
    .slice(0, MAX_SYMBOLS)
    .map(({ symbol, file }) => {
      const paths = possibleUsers(sources, symbol).slice(
        0,
        MAX_FILES[isCallable(symbol) ? "called" : "other"],
      );
      return { symbol, file, paths };
    });
  const readable = withinBytes(sources, interleave(searches.map(({ paths }) => paths)), MAX_READ_BYTES);
  const users = await Promise.all(
    searches.map(({ symbol, paths }) =>
      likelyUsers(
        sources,
        symbol,
        paths.filter((path) => readable.has(path)),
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

  const found = searches.map(async ({ symbol, file }, at) => {
    const find = await usageFinder(sources, symbol);
    const usages = (users[at] ?? []).map(async (path) => {
      const source = await open(path);
      return source ? find(source) : [];
    });
    return candidatesFor(symbol, [file.path], (await Promise.all(usages)).flat());
  });
  return (await Promise.all(found)).flat();
}
