import type { LineRange } from "../../text/lines.ts";
import { memoized } from "../../text/memoized.ts";
import { countUpTo } from "./offsets.ts";
import type { Source } from "./source.ts";

export interface Reference {
  name: string;
  line: number;
  offset: number;
  /** Called, constructed, or used as a JSX element or decorator. */
  called: boolean;
  /** Set after `.`, `->` or `::`: the name before it, or the function whose result that is. Empty if neither. */
  receiver: string | undefined;
  receiverOffset: number;
}

export const IDENTIFIER = /[\p{L}_$][\p{L}\p{N}_$]*/gu;
const MAX_REFERENCES = 2000;
const MAX_RANGE_CHARS = 100_000;
const WORD_CHARACTER = /[\p{L}\p{N}_$]/u;
const CALL_AFTER = /^(?:[?!]|\?\.)?(?:(?:::)?<[^;()\n]{0,120}>|\[[\w.*, ]{1,60}\])? ?[(`]/;
const CALL_BEFORE = /(?:\bnew |@|(?:^|[^\w$])<)$/;

export const lineAt = (source: Source, offset: number) => countUpTo(source.lineOffsets, offset);
export const isProse = (source: Source, offset: number) => countUpTo(source.prose, offset) % 2 === 1;

export function receiverBefore(text: string, offset: number): Pick<Reference, "receiver" | "receiverOffset"> {
  const from = Math.max(0, offset - 400);
  const before = text.slice(from, offset).trimEnd();
  // A spaced arrow is a return type or a lambda's body.
  const isArrow = before.endsWith("->") && text[offset - 1] === ">";
  const isDot = before.endsWith(".") && !before.endsWith("..");
  if (!isArrow && !isDot && !before.endsWith("::")) return { receiver: undefined, receiverOffset: offset };
  let end = before.length - (isDot ? 1 : 2);
  for (let depth = 0; end > 0; end--) {
    const character = before.charAt(end - 1);
    if (")]".includes(character)) depth++;
    else if (depth > 0 && "([".includes(character)) {
      // `(await open()).read()` has an expression for a receiver, whatever word stands before it.
      if (--depth === 0 && /\s/.test(before.charAt(end - 2)))
        return { receiver: "", receiverOffset: from + end - 1 };
    } else if (depth === 0 && !" \t\r\n?!&".includes(character)) break;
  }
  let start = end;
  while (start > 0 && WORD_CHARACTER.test(before.charAt(start - 1))) start--;
  return { receiver: before.slice(start, end), receiverOffset: from + start };
}

export function referenceAt(source: Source, name: string, offset: number): Reference {
  const { text } = source;
  const end = offset + name.length;
  const reached = receiverBefore(text, offset);
  const called =
    (source.language?.bareCalls === true && reached.receiver !== undefined) ||
    CALL_AFTER.test(text.slice(end, end + 130)) ||
    CALL_BEFORE.test(text.slice(Math.max(0, offset - 5), offset));
  return { name, offset, line: lineAt(source, offset), called, ...reached };
}

/** Where `word` stands in `text` other than as part of a longer name. */
export function wordOffsets(text: string, word: string): number[] {
  const offsets: number[] = [];
  for (let at = word ? text.indexOf(word) : -1; at >= 0; at = text.indexOf(word, at + word.length)) {
    if (!WORD_CHARACTER.test(text.charAt(at - 1) + text.charAt(at + word.length))) offsets.push(at);
  }
  return offsets;
}

const declaredOffsets = memoized(
  (source: Source) => new Set(source.definitions.map(({ nameOffset }) => nameOffset)),
  new WeakMap(),
);
const isDeclaration = (source: Source, offset: number) => declaredOffsets(source).has(offset);

export const isImportLine = ({ imports }: Source, line: number) =>
  imports.some((item) => item.line <= line && line <= item.endLine);

/** The definitions that hold a line, outermost first. */
export const definitionsAround = ({ definitions }: Source, line: number) =>
  definitions.filter(({ startLine, endLine }) => startLine <= line && line <= endLine);

/** Uses of a name in code: not its definitions, nor comments or strings. In plain text, every occurrence. */
export function referencesTo(source: Source, name: string): Reference[] {
  return wordOffsets(source.text, name)
    .filter((offset) => !isProse(source, offset) && !isDeclaration(source, offset))
    .slice(0, MAX_REFERENCES)
    .map((offset) => referenceAt(source, name, offset));
}

/** The names that these lines use. */
export function referencesIn(source: Source, { startLine, endLine }: LineRange): Reference[] {
  const start = source.lineOffsets[startLine - 1] ?? source.text.length;
  return [
    ...source.text.slice(start, source.lineOffsets[endLine]).slice(0, MAX_RANGE_CHARS).matchAll(IDENTIFIER),
  ]
    .filter(({ index }) => !isProse(source, start + index) && !isDeclaration(source, start + index))
    .map((match) => referenceAt(source, match[0], start + match.index));
}
