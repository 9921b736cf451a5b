import { fileType } from "../../change/file-type.ts";
import { groupBy } from "../../text/group-by.ts";
import { subtractRanges } from "../../text/lines.ts";
import { folderOf } from "../../text/paths.ts";
import type { Candidate } from "../candidate.ts";
import { neighbourhoodOf } from "../imports/proximity.ts";
import { interleave } from "../interleave.ts";
import { type Usage, usagesIn } from "../links/usages.ts";
import { likelyUsers, ownersOf, possibleUsers } from "../links/users.ts";
import type { Shown } from "../selection.ts";
import { linesAround, openingOf } from "../structure/boundaries.ts";
import { blockEnd } from "../structure/indentation.ts";
import { type Sources, withinBytes } from "../structure/sources.ts";
import type { Edit } from "./edit.ts";
import type { ChangedSymbol } from "./symbols.ts";
import { mostVaried } from "./variety.ts";

const [SURE, LIKELY, POSSIBLE] = [0.65, 0.5, 0.25];
const MAX_SYMBOLS = 120;
const MAX_FILES = { called: 250, other: 4 };
const MAX_READ_BYTES = 8_000_000;
/** Files past this are skimmed. */
const MAX_PARSED_BYTES = 1_000_000;
const FILES_A_ROUND = 24;
/** So many callers of each function go ahead of the further callers of any. */
const LEADING = { outside: 8, inChange: 3 };
const MAX_MENTIONS = 2;
/** The callers of a mock or a helper of tests. */
const IN_TEST = 0.4;
const TOKENS_A_CALL = 80;

interface Found {
  symbol: ChangedSymbol;
  serves: string[];
  usages: Usage[];
  /** Files that hold the name and were not examined. */
  unexamined: number;
}

const isCallable = ({ gone, definition: { kind } }: ChangedSymbol) =>
  gone || kind === "function" || kind === "class";

const isCall = ({ gone }: ChangedSymbol, { called }: Usage) => called || gone;

const sureCalls = (symbol: ChangedSymbol, usages: Usage[]) =>
  usages.filter((usage) => isCall(symbol, usage) && usage.confidence >= SURE);

/** The reviewer reads the reason, so it claims no more than is known. */
function reasonFor({ gone, definition }: ChangedSymbol, { called, confidence, name }: Usage): string {
  const verb = gone ? "still use" : called ? "call" : "use";
  return `${confidence < SURE ? `may ${verb}` : `${verb}s`} ${definition.name === "default" ? name : definition.name}`;
}

/** Tells the reviewer that the callers shown may be few of many. */
function tallyOf({ symbol, usages, unexamined }: Found): string {
  const calls = sureCalls(symbol, usages);
  if (calls.length <= LEADING.outside) return "";
  const files = new Set(calls.map(({ source }) => source.path)).size;
  const more = unexamined > 0 ? `; the name is in ${unexamined} more` : "";
  return ` (${calls.length} ${symbol.gone ? "uses" : "calls"} in ${files} ${files === 1 ? "file" : "files"}${more})`;
}

function candidatesFor(
  found: Found,
  shown: Shown,
  changed: ReadonlyMap<string, unknown>,
  maxCalls: number,
): Candidate[] {
  const { symbol, serves } = found;
  const inTest = fileType(symbol.source.path) === "test";
  const siteOf = (usage: Usage, weight: number, tally = ""): Candidate[] => {
    const { source, line, called, confidence } = usage;
    const site: Candidate = {
      source,
      ...linesAround(source, line, 2),
      signal: "symbolUsage",
      // Nearly sure is as good as sure: a caller's lines are few, and the reviewer can tell.
      strength:
        (confidence >= SURE ? Math.min(1, confidence + 0.15) : confidence) *
        symbol.impact *
        weight *
        (inTest ? IN_TEST : 1),
      reason: reasonFor(symbol, usage) + tally,
      serves,
      imported: confidence === 1,
    };
    // All of a call's arguments matter only when the signature changed.
    if (!called || symbol.impact < 1) return [site];
    const { endLine } = openingOf(source, { startLine: line, endLine: blockEnd(source.lines, line, 40) }, 12);
    return endLine > site.endLine
      ? [site, { ...site, endLine, strength: site.strength * 0.3, lengthens: site }]
      : [site];
  };

  // A removed field such as `path` has namesakes everywhere.
  const least = symbol.gone && symbol.definition.kind === "value" ? SURE : POSSIBLE;
  const unseen = found.usages.filter(
    ({ source, line, confidence }) =>
      confidence >= least &&
      subtractRanges(linesAround(source, line, 2), shown.get(source.path) ?? []).length > 0,
  );
  const calls = unseen.filter((usage) => isCall(symbol, usage));
  const leadingOf = (inChange: boolean, count: number) =>
    mostVaried(
      calls.filter(({ source }) => changed.has(source.path) === inChange),
      count,
    );
  const leading = [leadingOf(false, LEADING.outside), leadingOf(true, LEADING.inChange)];
  const further = calls.filter((usage) => usage.confidence >= LIKELY && !leading.flat().includes(usage));
  // What only names a definition depends on its header, not on its body.
  const mentions = unseen.filter(
    (usage) => symbol.impact === 1 && !isCall(symbol, usage) && usage.confidence >= SURE,
  );
  return [
    ...leading.flatMap((list) =>
      list.flatMap((usage, rank) => siteOf(usage, 1 - rank / 25, rank === 0 ? tallyOf(found) : "")),
    ),
    // The whole list shows that no caller breaks. A longer part of it shows no more than the first few do.
    ...(further.length <= maxCalls ? further : []).flatMap((usage) => siteOf(usage, 0.65)),
    ...mostVaried(mentions, MAX_MENTIONS).flatMap((usage) => siteOf(usage, 0.33)),
  ];
}

/** Where the changed, renamed and removed definitions are used. */
export async function gatherCallers(
  sources: Sources,
  edits: Edit[],
  shown: Shown,
  budget: number,
): Promise<Candidate[]> {
  const maxCalls = budget / TOKENS_A_CALL;
  const symbols = interleave(edits.map(({ symbols, file }) => symbols.map((symbol) => ({ symbol, file }))));
  const searches = await Promise.all(
    symbols.slice(0, MAX_SYMBOLS).map(async ({ symbol, file }) => {
      const known = await ownersOf(sources, symbol);
      // Nothing far away can be waiting for a new file's definitions.
      const mayReach = file.status === "added" ? neighbourhoodOf(sources.snapshot, file.path) : () => true;
      const holders = possibleUsers(sources, symbol, [...known.owners, ...known.instances]).filter(mayReach);
      const paths = holders.slice(0, MAX_FILES[isCallable(symbol) ? "called" : "other"]);
      return { symbol, known, holders, paths, serves: [file.path] };
    }),
  );
  const readable = withinBytes(sources, interleave(searches.map(({ paths }) => paths)), MAX_READ_BYTES);
  const narrowed = await Promise.all(
    searches.map(async ({ symbol, known, holders, paths, serves }) => {
      const read = paths.filter((path) => readable.has(path));
      const { users, ...names } = await likelyUsers(sources, symbol, known, read);
      // A search that stops early should have seen many parts of the repository.
      const spread = users.length > maxCalls ? interleave([...groupBy(users, folderOf).values()]) : users;
      return {
        symbol,
        serves,
        users: spread,
        reach: { ...known, ...names },
        unread: holders.length - read.length,
      };
    }),
  );
  const changed = new Map(edits.map(({ source }) => [source.path, source]));
  const parseable = withinBytes(
    sources,
    interleave(narrowed.map(({ users }) => users)).filter((path) => !changed.has(path)),
    MAX_PARSED_BYTES,
  );
  const open = (path: string) =>
    changed.get(path) ?? (parseable.has(path) ? sources.outlined : sources.skimmed)(path);

  const found = narrowed.map(async ({ symbol, serves, users, reach, unread }) => {
    const usages: Usage[] = [];
    const waiting = [...users];
    while (waiting.length > 0 && sureCalls(symbol, usages).length <= 2 * maxCalls) {
      const round = waiting.splice(0, FILES_A_ROUND).map(async (path) => {
        const source = await open(path);
        return source ? usagesIn(sources, symbol, reach, source) : [];
      });
      usages.push(...(await Promise.all(round)).flat());
    }
    return candidatesFor(
      { symbol, serves, usages, unexamined: unread + waiting.length },
      shown,
      changed,
      maxCalls,
    );
  });
  return (await Promise.all(found)).flat();
}
