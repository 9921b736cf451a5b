import type { Candidate } from "../candidate.ts";
import { filesWhere } from "../links/definers.ts";
import { possibleUsers, type Usage, usageFinder } from "../links/usages.ts";
import { linesAround, openingOf } from "../structure/boundaries.ts";
import { blockEnd } from "../structure/indentation.ts";
import { wordOffsets } from "../structure/references.ts";
import type { Sources } from "../structure/sources.ts";
import { type Edit, interleave } from "./edit.ts";
import type { ChangedSymbol } from "./symbols.ts";

const MAX_SYMBOLS = 120;
/** For each symbol: callers can break, whereas the users of a type or value mostly show how it is used. */
const MAX_FILES = { called: 80, other: 6 };
const MAX_READ_BYTES = 8_000_000;
/** Files past this are skimmed. */
const MAX_PARSED_BYTES = 1_200_000;

function within(sources: Sources, paths: string[], maxBytes: number): Set<string> {
  let bytes = 0;
  return new Set([...new Set(paths)].filter((path) => (bytes += sources.snapshot.sizeOf(path)) <= maxBytes));
}

const isCallable = ({ gone, definition: { kind } }: ChangedSymbol) =>
  gone || kind === "function" || kind === "class";

function mayUse({ definition: { name, scope } }: ChangedSymbol, text: string): boolean {
  if (scope !== "member") return true;
  return wordOffsets(text, name).some((at) =>
    /^[.>:]|[(<]$/.test(text.charAt(at - 1) + text.charAt(at + name.length)),
  );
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
  const readable = within(sources, interleave(searches.map(({ paths }) => paths)), MAX_READ_BYTES);
  const users = await Promise.all(
    searches.map(({ symbol, paths }) =>
      filesWhere(
        sources,
        paths.filter((path) => readable.has(path)),
        (text) => mayUse(symbol, text),
      ),
    ),
  );
  const changed = new Map(edits.map(({ source }) => [source.path, source]));
  const parseable = within(
    sources,
    interleave(users).filter((path) => !changed.has(path)),
    MAX_PARSED_BYTES,
  );
  const open = (path: string) =>
    changed.get(path) ?? (parseable.has(path) ? sources.parsed : sources.skimmed)(path);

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
