import type { ChangedFile } from "../change/change.ts";
import { fileType } from "../change/file-type.ts";
import { linesOf } from "../change/hunks.ts";
import type { Snapshot } from "../context/index/snapshot.ts";
import { mayDefineAt } from "../context/links/definers.ts";
import { isDistinctive } from "../context/links/words.ts";
import { IDENTIFIER } from "../context/structure/references.ts";
import type { Redactor } from "../redaction/redactor.ts";
import { escapeRegExp } from "../text/glob.ts";
import { wordsOf } from "../text/similarity.ts";

/** A route, field, event or exported name that a change takes away. */
export interface DroppedName {
  name: string;
  /** The changed file that had it. */
  path: string;
  /** The identifiers that a file must hold to use it. */
  words: string[];
  /** Matches a line that uses it. */
  use: RegExp;
}

const MAX_NAMES = 30;
const MAX_LINES = 2000;
const MAX_LINE_LENGTH = 500;
/** A plain word that more of this repository's files hold is vocabulary. */
const MAX_OWN_HOLDERS = 10;

const ROUTE = /(?<=["'`\s])\/[\w:{<][\w\-./:{}<>$*]{2,120}/g;
const PARAMETER = /\$?\{[^}]*\}|<[^>]*>|:\w+|\*/;
const QUOTED = /(?<=["'`])\w[\w.:-]{2,80}(?=["'`]|,omit)/g;
const NO_INTERFACE = /^\s*(?:import\b|from \S+ import\b|#include|\/\/|\/?\*|# )|\brequire\(/;
const LOCAL = /^\s+(?:(?:const|let|var|val)\s+\w+|\w+ :=)/;

function namesIn(line: string): Set<string> {
  if (NO_INTERFACE.test(line)) return new Set();
  const code = line.replace(LOCAL, "=");
  const isList = /^\s*(?:export|pub use|module\.exports)\b[^(]*\{/.test(code);
  const declared = [...code.matchAll(IDENTIFIER)].filter(
    ({ 0: name, index }) =>
      isList || mayDefineAt(code, index, name) || /^\??: |^=[^=]/.test(code.slice(index + name.length)),
  );
  return new Set([...code.matchAll(ROUTE), ...code.matchAll(QUOTED), ...declared].map((match) => match[0]));
}

const isPlain = (name: string) => !name.startsWith("/") && !isDistinctive(name);

/** A client writes a route's parameters its own way, and a plain word counts only as a member or a key. */
function useOf(name: string): Pick<DroppedName, "words" | "use"> {
  const pieces = name.startsWith("/")
    ? name
        .split(PARAMETER)
        .filter((piece) => /\w/.test(piece))
        .slice(-3)
    : [name];
  const text = pieces.map(escapeRegExp).join(".{1,80}?");
  const [start, end] = [/^\w/.test(text) ? "(?<![\\w$])" : "", /\w$/.test(text) ? "(?![\\w$-])" : ""];
  const member = `[."'\`]${text}\\b|[{,]\\s*${text}\\s*[,}:]|\\bimport\\b.*\\b${text}\\b`;
  return {
    words: pieces.join(" ").match(IDENTIFIER) ?? [],
    use: new RegExp(isPlain(name) ? member : start + text + end),
  };
}

/** The names that a file's removed lines have more often than its added ones, the most telling first. */
export function droppedNames(
  files: readonly ChangedFile[],
  own: Snapshot,
  { mask }: Redactor,
): DroppedName[] {
  const dropped = files.flatMap(({ path, hunks, oldLines, newLines }) => {
    if (!["source", "config"].includes(fileType(path)) || linesOf(hunks, "removed").length === 0) return [];
    const balance = new Map<string, number>();
    for (const [kind, side, step] of [
      ["removed", oldLines, 1],
      ["added", newLines, -1],
    ] as const) {
      const masked = mask(side.join("\n"), path)
        .replace(/<REDACTED:\w+>/g, "")
        .split("\n");
      for (const { oldLine, newLine } of linesOf(hunks, kind).slice(0, MAX_LINES)) {
        const line = masked[(kind === "removed" ? oldLine : newLine) - 1] ?? "";
        for (const name of namesIn(line.slice(0, MAX_LINE_LENGTH)))
          balance.set(name, (balance.get(name) ?? 0) + step);
      }
    }
    const now = newLines.join("\n");
    return [...balance]
      .filter(([name, net]) => net > 0 && wordsOf(name).size > 0)
      .filter(([name]) => !isPlain(name) || own.countWith(name) <= MAX_OWN_HOLDERS)
      .map(([name]) => ({ name, path, doubt: 2 * Number(now.includes(name)) + Number(isPlain(name)) }));
  });
  return dropped
    .sort((a, b) => a.doubt - b.doubt)
    .map(({ name, path }) => ({ name, path, ...useOf(name) }))
    .filter(({ words }) => words.length > 0)
    .slice(0, MAX_NAMES);
}
