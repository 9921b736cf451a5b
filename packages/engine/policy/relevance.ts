import type { ChangedFile } from "../change/change.ts";
import { globMatcher } from "../text/glob.ts";

const MAX_CHANGED_TEXT = 50_000;

/** Words of English and of most programming languages, as `wordsOf` stems them. */
const COMMON = new Set(
  wordsIn(
    `the and for with that this from not are use when any all must should never always each every only into
    than then have has can will your you but also its code file src lib const let var function return import
    export def func class new true false null string else public private self`,
  ),
);

const LANGUAGES: Record<string, string> = {
  cs: "csharp",
  go: "golang",
  js: "javascript",
  jsx: "javascript react",
  kt: "kotlin",
  md: "markdown documentation",
  py: "python",
  rb: "ruby",
  rs: "rust",
  sh: "shell bash",
  sol: "solidity",
  tf: "terraform",
  ts: "typescript",
  tsx: "typescript react",
};

/** `refundedOrders`, `refund_order` and "refunding an order" give the same. */
function wordsIn(text: string): string[] {
  const words = text.match(/\p{Lu}{3,}(?!\p{Ll})|\p{Lu}\p{Ll}{2,}|\p{Ll}{3,}|\p{Lo}{2}/gu) ?? [];
  return [...new Set(words)].map((word) =>
    word.toLowerCase().replace(/(?<=.{3})(?:ies|ing|ed|es|[esy])$/, ""),
  );
}

export function wordsOf(text: string): Set<string> {
  return new Set(wordsIn(text).filter((word) => !COMMON.has(word)));
}

/** With a sign before each. */
export function changedLines({ hunks }: ChangedFile): string {
  const lines = hunks.flatMap((hunk) => hunk.lines).filter(({ kind }) => kind !== "context");
  return lines
    .map(({ kind, text }) => (kind === "added" ? "+" : "-") + text)
    .join("\n")
    .slice(0, MAX_CHANGED_TEXT);
}

export function wordsOfChange(files: readonly ChangedFile[]): Set<string> {
  const language = (path: string) => LANGUAGES[path.slice(path.lastIndexOf(".") + 1)];
  return wordsOf(
    files.map((file) => [file.path, language(file.path), changedLines(file)].join(" ")).join(" "),
  );
}

/**
 * From 0 to 1 for each text, by the words that it shares with the change. A word counts for less the more texts
 * have it, and a long text gains nothing by its length.
 */
export function relevance(texts: readonly ReadonlySet<string>[], change: ReadonlySet<string>): number[] {
  const shared = texts.map((words) => [...words].filter((word) => change.has(word)));
  const counts = new Map<string, number>();
  for (const word of shared.flat()) counts.set(word, (counts.get(word) ?? 0) + 1);
  const weights = shared.map((words, at) => {
    const sum = words.reduce((all, word) => all + Math.log((texts.length + 1) / (counts.get(word) ?? 1)), 0);
    return sum / Math.sqrt(10 + (texts[at]?.size ?? 0));
  });
  const best = weights.reduce((most, weight) => Math.max(most, weight), 0.5);
  return weights.map((weight) => weight / best);
}

/** How closely globs aim at these paths: 1 by a folder or a name, half by a type of file, 0 if they take all. */
export function narrowness(globs: readonly string[], paths: readonly string[]): number {
  const aim = (glob: string) => {
    if (/[\p{L}\p{N}]/u.test(glob.replace(/\*\.(?:\w+|\{[^/]*\})$/, ""))) return 1;
    return /\w/.test(glob) ? 0.5 : 0;
  };
  const matching = globs.filter((glob) => !glob.startsWith("!") && paths.some(globMatcher([glob])));
  return Math.max(0, ...matching.map(aim));
}
